//! `(_ Const..)`: a node whose inputs all fit one pattern.

use match_runtime::{build, match_pattern, match_rule, match_rules};

use super::function::{Op::*, *};

rewriter!(Fold);

#[match_rules]
impl Fold {
    #[match_rule("(_ Const{value: values @ 0..100}..)", when = values.len() < 5)]
    fn sum(&self, values: Vec<i64>, patch: &mut Changes) -> Id {
        build!(patch, Const { value: values.iter().sum() })
    }

    #[match_rule("(Neg Const{value})")]
    fn negate(&self, value: i64, patch: &mut Changes) -> Id {
        build!(patch, Const { value: -value })
    }

    #[match_rule((Todo (List Input|Float=leaves..)))]
    #[match_rule((Not @nested=leaves))]
    fn last(&self, leaves: Vec<Id>) -> Id {
        leaves[leaves.len() - 1]
    }
}

#[match_pattern("(_ Input=leaves..)")]
fn nested(_: &Function, leaves: Vec<Id>) -> Vec<Id> {
    leaves
}

fn folded(ops: &[Op]) -> String {
    let first = [Input('x'), Const { value: 1 }, Const { value: 100 }];
    let mut f = Function::new(first.iter().chain(ops).cloned(), &[ops.len() + 2]);
    f.rewrite(Fold);
    f.text()
}

#[test]
fn any_pure_node_folds_whatever_its_fields_are() {
    let slice = Slice { x: 4, bounds: vec![None, Some(1)], step: 1, label: None };
    assert_eq!(folded(&[Add(1, 1), Choose(3, vec![1], [3].into()), slice]), "6");
    assert_eq!(folded(&[Neg(1)]), "-1");
    assert!(Fold::rules().unwrap().check().is_empty());
}

#[test]
fn it_needs_inputs_that_all_fit_and_no_effect() {
    assert_eq!(folded(&[Add(1, 0)]), "(Add 1 x)");
    assert_eq!(folded(&[Add(1, 2)]), "(Add 1 100)");
    assert_eq!(folded(&[List(vec![])]), "(List)");
    assert_eq!(folded(&[List(vec![1; 5])]), "(List 1 1 1 1 1)");
    assert_eq!(folded(&[Load(1)]), "(Load 1)");
    assert_eq!(folded(&[Clobber(1), Add(1, 1)]), "(Add 1 1)");
}

#[test]
fn it_stands_beneath_a_node_and_in_a_named_pattern() {
    assert_eq!(folded(&[Float(0.0), List(vec![3, 0]), Todo(4)]), "x");
    assert_eq!(folded(&[List(vec![1, 0]), Todo(3)]), "(Todo (List 1 x))");
    assert_eq!(folded(&[Sub(0, 0), Not(3)]), "x");
    assert_eq!(folded(&[Not(0)]), "(Not x)");
}

#[test]
fn explain_and_best_match_see_it() {
    let f = Function::new([Input('x'), Const { value: 1 }, Add(1, 1), Add(0, 1)], &[2, 3]);
    let rules = Fold::rules().unwrap();
    assert_eq!(
        rules.best_match(&f, &Fold, 2).unwrap().rule().pattern(),
        "(_ Const{value: values@0..100}..)"
    );
    assert!(
        rules.explain(&f, &Fold, 2).unwrap().to_string().starts_with("Add 2 is rewritten by `sum`")
    );
    let why = rules.explain(&f, &Fold, 3).unwrap().to_string();
    assert!(why.contains("its guard is false: it has inputs, and all are `Const{"), "{why}");
}

#[test]
fn a_rule_that_lowers_must_name_its_root() {
    use match_tests::toy::ConstNode;
    crate::support::backend!(Lower);

    #[match_rule("(_ Const..)")]
    fn any(_: &mut Lower) -> String {
        String::new()
    }

    assert!(Lower::rules().unwrap_err().to_string().contains("matches any node with `_`"));
}
