//! Alternative subtrees, optional nodes, and two results of one node.

use match_runtime::{Operand, match_rule, match_rules};
use match_tests::toy::*;

use crate::support::{Logging, backend, graph};

backend!(Printer);

struct Address(String);

impl<B> Operand<B> for Address {}

#[match_rules]
impl Printer {
    #[match_rule("(Neg ((Sub=op x Const{value}) | (Mul=op x (Neg Const{value}))))")]
    fn either(&mut self, op: &AluNode, x: String, value: i64) -> String {
        format!("either({:?}, {x}, {value})", op.kind)
    }

    #[match_rule((Sub (View?=view x) (Neg?=n y)), when = view.is_none_or(|it| it.x == x_id))]
    fn optional(
        &mut self,
        x: String,
        y: String,
        view: Option<&ViewNode>,
        n_id: Option<Id>,
    ) -> String {
        format!("optional({x}, {y}, {}, {n_id:?})", view.is_some())
    }

    #[match_rule("((Length x) | (Check (Length x)))")]
    fn roots(&mut self, root: Id, x: String) -> String {
        format!("length({x}) at {root:?}")
    }

    #[match_rule("(Load at)")]
    fn load(&mut self, at: Address) -> String {
        format!("load[{}]", at.0)
    }

    #[match_rule("((Add base Const{value: 0}) | base)")]
    fn base(&mut self, base: String) -> Address {
        Address(base)
    }

    #[match_rule("(Select (DivRem.0=d x y) (Neg (DivRem.1=d x y)) z)")]
    fn both_results(&mut self, x: String, y: String, z: String) -> String {
        format!("both({x}, {y}, {z})")
    }
}

#[test]
fn each_alternative_binds_the_same_names() {
    let first = graph(|g, [x]| {
        let k = g.int(3);
        let difference = g.sub(x, k);
        g.neg(difference)
    });
    assert_eq!(Printer::outputs(&first), "either(Sub, p0, 3)");
    let second = graph(|g, [x]| {
        let k = g.int(4);
        let negated = g.neg(k);
        let product = g.mul(negated, x);
        g.neg(product)
    });
    assert_eq!(Printer::outputs(&second), "either(Mul, p0, 4)");

    let rules = Printer::rules().unwrap();
    let found = rules.best_match(&second, &Printer::default(), second.last()).unwrap();
    assert_eq!(found.captures(), [("op", Id::at(3)), ("x", Id::at(0))]);
    assert_eq!(rules.iter().nth(found.rule().index()).unwrap().method(), "either");
}

#[test]
fn an_optional_node_is_covered_where_that_is_safe() {
    let plain = graph(|g, [x, y]| g.sub(x, y));
    assert_eq!(Printer::outputs(&plain), "optional(p0, p1, false, None)");
    let mut full = graph(|g, [x, y]| {
        let (view, y) = (g.view(x), g.neg(y));
        g.sub(view, y)
    });
    assert_eq!(Printer::outputs(&full), "optional(p0, p1, true, Some(%3))");
    full.outputs.push(Id::at(2));
    assert_eq!(Printer::outputs(&full), "optional(View(p0), p1, false, Some(%3)); View(p0)");
}

#[test]
fn alternatives_may_differ_in_their_roots() {
    let checked = graph(|g, [x]| {
        let length = g.length(x);
        g.check(length, None)
    });
    assert_eq!(Printer::outputs(&checked), "length(p0) at %2");
    assert_eq!(Printer::outputs(&graph(|g, [x]| g.length(x))), "length(p0) at %1");

    for (offset, code) in [(0, "load[p0]"), (1, "load[Add(Const, p0)]")] {
        let loaded = graph(|g, [x]| {
            let k = g.int(offset);
            let sum = g.add(k, x);
            g.load(sum)
        });
        assert_eq!(Printer::outputs(&loaded), code);
    }
}

#[test]
fn one_name_stands_for_two_results_of_one_node() {
    let build = |is_one_node: bool| {
        graph(|g, [x, y]| {
            let first = g.div_rem(x, y);
            let second = if is_one_node { first } else { g.div_rem(x, y) };
            let negated = g.neg(second.second());
            g.select(first, negated, y)
        })
    };
    assert_eq!(
        Printer::lower_by(Default::default(), &build(true)),
        (vec![], vec!["both(p0, p1, p1)".into()])
    );
    assert!(Printer::outputs(&build(false)).starts_with("Select("));
}

#[test]
fn listings_and_explanations_speak_of_the_declared_rule() {
    let rules = Printer::rules().unwrap();
    assert_eq!((rules.iter().len(), rules.coverage().counts().count()), (6, 6));
    assert!(rules.iter().enumerate().all(|(index, rule)| rule.index() == index));
    let listing = rules.to_string();
    assert!(
        listing.contains("expansion 0: (Length x)\n  expansion 1: (Check (Length x))"),
        "{listing}"
    );

    let near = graph(|g, [x]| {
        let negated = g.neg(x);
        let product = g.mul(x, negated);
        g.neg(product)
    });
    let text = rules.explain(&near, &Printer::default(), near.last()).unwrap().to_string();
    assert_eq!(text.matches("`either`").count(), 1, "{text}");
    assert!(text.contains("wants `Const` where the graph has the parameter %0"), "{text}");
    assert!(rules.check().is_empty(), "{}", rules.check());
}

backend!(Overlapping);

#[match_rules]
impl Overlapping {
    #[match_rule("(Neg x)", priority = 1)]
    #[match_rule("(Load x)", priority = 1)]
    #[match_rule("(Length (View? x))")]
    fn first(&mut self, x: String) -> String {
        x
    }

    #[match_rule("((Neg x) | (Load (Neg? x)))")]
    fn dead(&mut self, x: String) -> String {
        x
    }

    #[match_rule("((Neg x) | (View x))")]
    fn half_dead(&mut self, x: String) -> String {
        x
    }

    #[match_rule("(Length|Repeat (View x))")]
    fn tied(&mut self, x: String) -> String {
        x
    }
}

#[test]
fn check_reports_a_rule_once_and_only_if_no_expansion_fires() {
    let findings = Overlapping::rules().unwrap().check();
    let methods = |finding: &match_runtime::Finding| {
        Vec::from_iter(finding.rules().iter().map(|it| it.method()))
    };
    let found: Vec<_> = findings.iter().map(methods).collect();
    assert_eq!(found, [vec!["dead", "first", "first"], vec!["first", "tied"]], "{findings}");
}
