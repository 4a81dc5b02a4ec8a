//! `phase` and `exclusive`.

use match_runtime::{FindingKind, Outcome, build, match_rule, match_rules};

use super::function::{Op::*, *};

rewriter!(Phased);

#[match_rules]
impl Phased {
    #[match_rule("(Sub (Neg x) y)", phase = -1)]
    fn large(&self, x: Id, y: Id, patch: &mut Changes) -> Id {
        build!(patch, (Neg (Add x y)))
    }

    #[match_rule("(Neg x)", priority = 9)]
    fn small(&self, x: Id, patch: &mut Changes) -> Id {
        build!(patch, (Sub Const{value: 0} x))
    }

    #[match_rule("(Sub Const{value: 0} x)", phase = Self::LAST)]
    fn back(&self, x: Id, patch: &mut Changes) -> Id {
        build!(patch, (Neg x))
    }

    #[match_rule("(Neg x)", phase = Self::LAST, priority = 10, when = false)]
    fn late(&self, x: Id) -> Id {
        x
    }

    #[match_rule("(Sub (Neg x) _)", phase = 1, priority = 10, allow(shadowed))]
    fn too_late(&self, x: Id) -> Id {
        x
    }

    const LAST: i32 = 2;
}

#[test]
fn phases_run_in_order_and_may_undo_each_other() {
    let mut f = Function::new([Input('x'), Input('y'), Neg(0), Sub(2, 1)], &[3]);
    let why = Phased::rules().unwrap().explain(&f, &Phased, 3).unwrap().to_string();
    assert!(why.contains("`large` runs in phase -1, before phase 1"), "{why}");
    assert_eq!((f.rewrite(Phased).total(), &*f.text()), (3, "(Neg (Add x y))"));
    assert_eq!(f.count(&Const { value: 0 }), 0);
}

#[test]
fn the_listing_and_check_know_the_options() {
    let rules = Phased::rules().unwrap();
    assert_eq!(Vec::from_iter(rules.iter().map(|rule| rule.phase())), [-1, 0, 1, 2, 2]);
    assert!(rules.to_string().contains("cost 1, phase -1"));
    assert!(rules.check().is_empty(), "{}", rules.check());
    assert!(Fuse::rules().unwrap().to_string().contains("cost 1, exclusive"));
    let findings = Fuse::rules().unwrap().check();
    assert!(findings.iter().all(|it| it.kind() != FindingKind::Shadowed), "{findings}");
}

rewriter!(Fuse);

#[match_rules]
impl Fuse {
    #[match_rule("(Add (Neg x) Const)", exclusive)]
    #[match_rule("(Sub (Neg=n (Not x)) n)", exclusive)]
    #[match_rule("(Sub (Not (Neg x)) (Neg x))", exclusive)]
    #[match_rule("(Sub (Load=l x) l)", exclusive)]
    #[match_rule("(Todo (Not=x Neg))", exclusive)]
    #[match_rule("(Todo (Neg=x Load))", exclusive)]
    #[match_rule("(Pair (Neg x) _)", exclusive, priority = 1)]
    fn fuse(&self, x: Id, patch: &mut Changes) -> Id {
        build!(patch, (List x))
    }

    #[match_rule("(Pair (Neg x) _)")]
    #[match_rule("(Add Load=x x)")]
    #[match_rule("(Todo (Sub _ x))")]
    fn forward(&self, x: Id) -> Id {
        x
    }
}

fn fused(ops: &[Op], outputs: &[Id]) -> String {
    let mut f = Function::new([Input('x')].iter().chain(ops).cloned(), outputs);
    f.rewrite(Fuse);
    f.text()
}

#[test]
fn an_exclusive_rule_shares_only_its_root_its_inputs_and_shareable_nodes() {
    let ops = [Neg(0), Const { value: 1 }, Add(1, 2)];
    assert_eq!(fused(&ops, &[3, 3, 2, 0]), "(List x) (List x) 1 x");
    assert_eq!(fused(&ops, &[3, 1]), "(Add (Neg x) 1) (Neg x)");

    let f = Function::new([Input('x')].into_iter().chain(ops), &[3, 1]);
    let why = Fuse::rules().unwrap().explain(&f, &Fuse, 3).unwrap();
    let trial = why.trials().find(|trial| trial.outcome() == Outcome::Shared).unwrap();
    let reason = "it is `exclusive`, but it would cover Neg 1, which is an output of the graph";
    assert_eq!(trial.reason(), reason);
}

#[test]
fn several_uses_inside_the_match_are_fine() {
    assert_eq!(fused(&[Not(0), Neg(1), Sub(2, 2)], &[3]), "(List x)");
    assert!(fused(&[Not(0), Neg(1), Sub(2, 2)], &[3, 1]).starts_with("(Sub"));
    assert_eq!(fused(&[Neg(0), Not(1), Sub(2, 1)], &[3]), "(List x)");
    assert!(fused(&[Neg(0), Not(1), Sub(2, 1)], &[3, 1]).starts_with("(Sub"));
    assert_eq!(fused(&[Load(0), Sub(1, 1)], &[2]), "(List x)");
    assert!(fused(&[Load(0), Store(0, 0), Sub(1, 1)], &[3]).starts_with("(Sub"));
    assert!(fused(&[Load(0), Add(1, 1)], &[2]).starts_with("(Add"));
}

#[test]
fn a_use_through_a_capture_is_outside_the_match() {
    assert_eq!(fused(&[Neg(0), Pair([1, 0])], &[2]), "(List x)");
    assert_eq!(fused(&[Neg(0), Pair([1, 1])], &[2]), "x");
}

#[test]
fn a_value_that_the_method_takes_is_not_covered_but_its_effects_are() {
    assert!(fused(&[Neg(0), Not(1), Todo(2)], &[3, 2, 1]).starts_with("(List (Not"));
    assert!(fused(&[Load(0), Neg(1), Todo(2)], &[3, 2]).starts_with("(Todo"));
}

#[test]
fn an_exclusive_rule_fires_once_the_other_user_is_gone() {
    let ops = [Neg(0), Const { value: 1 }, Add(1, 2), Sub(1, 0), Todo(4)];
    assert_eq!(fused(&ops, &[3, 5]), "(List x) x");
}

#[test]
fn the_options_are_refused_in_lowering() {
    use match_tests::toy::NegNode;
    crate::support::backend!(WithPhase);
    crate::support::backend!(WithExclusive);

    #[match_rule("(Neg x)", phase = 1)]
    fn phased(_: &mut WithPhase, x: String) -> String {
        x
    }

    #[match_rule("(Neg (Neg x))", exclusive)]
    fn alone(_: &mut WithExclusive, x: String) -> String {
        x
    }

    let errors = [WithPhase::rules().unwrap_err(), WithExclusive::rules().unwrap_err()];
    for (error, words) in errors.iter().zip(["has a `phase`", "is `exclusive`"]) {
        let error = error.to_string();
        assert!(error.contains(words) && error.contains("match_backend(rewrites)"), "{error}");
    }
}
