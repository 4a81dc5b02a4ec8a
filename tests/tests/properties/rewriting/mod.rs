//! Rewriting with random rule sets, held to an interpreter and to `explain`.

mod function;
mod rules;

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;
use match_runtime::{Outcome, Rule, RuleSet};

use function::{Function, Id};
use rules::Simplify;

struct Case {
    rules: RuleSet<Simplify>,
    exclusives: Vec<&'static str>,
    before: Function,
    after: Function,
}

impl Case {
    fn rewrite(&self, function: &Function) -> Function {
        let (mut after, mut backend) = (function.clone(), Simplify(function.method.clone()));
        after.log.clear();
        let fired = self.rules.rewrite(&mut after, &mut backend).unwrap();
        assert_eq!(fired.total(), after.log.len() as u64);
        after
    }

    /// The rule that `explain` expects at a node, and whether it leaves the last word to the method.
    fn forecast(&self, function: &Function, node: Id) -> Option<(&'static Rule, bool)> {
        let why = self.rules.explain(function, &Simplify(function.method.clone()), node).unwrap();
        let winner = why.trials().find(|trial| trial.outcome() == Outcome::Won)?;
        Some((winner.rule(), why.to_string().contains(", unless that returns")))
    }
}

/// Also asserts that every rule fired somewhere. `MATCH_RULE_EFFORT=100` runs a hundred times as many.
fn check(phases: i32, property: impl Fn(&Case)) {
    let effort: u64 = std::env::var("MATCH_RULE_EFFORT").map_or(1, |text| text.parse().unwrap());
    let mut fired = BTreeSet::new();
    for seed in 0..60 * effort {
        let mut rng = Rng::with_seed(seed);
        let (rules, exclusives) = rules::draw(&mut rng, phases);
        let (before, after) = Default::default();
        let mut case = Case { rules, exclusives, before, after };
        for _ in 0..50 {
            case.before = Function::random(&mut rng);
            let run = || {
                case.after = case.rewrite(&case.before);
                property(&case);
            };
            let result = catch_unwind(AssertUnwindSafe(run));
            result.unwrap_or_else(|_| panic!("seed {seed}\n{:?}\n{:?}", case.before, case.after));
            fired.extend(case.after.log.iter().map(|rewrite| rewrite.method));
        }
    }
    assert_eq!(fired.len(), Simplify::rules().unwrap().iter().len(), "{fired:?}");
}

#[test]
fn values_memory_and_the_order_of_writes_are_kept() {
    check(3, |case| assert_eq!(case.after.run(), case.before.run()));
}

#[test]
fn an_exclusive_rule_covers_nothing_that_is_used_outside() {
    check(2, |case| {
        let mut shared = case.after.log.iter().filter(|rewrite| rewrite.was_shared);
        assert!(shared.all(|rewrite| !case.exclusives.contains(&rewrite.method)));
    });
}

#[test]
fn a_second_call_changes_nothing() {
    check(1, |case| {
        let again = case.rewrite(&case.after);
        assert_eq!((again.log.len(), again.blocks), (0, case.after.blocks.clone()));
    });
}

#[test]
fn explain_foretells_the_first_rewrite_and_none_at_the_end() {
    check(1, |case| {
        let first = case.after.log.first();
        for node in case.before.order() {
            let forecast = case.forecast(&case.before, node);
            if let Some(first) = first.filter(|first| first.root == node) {
                let (rule, is_open) = forecast.unwrap();
                assert!(is_open || rule.method() == first.method, "{rule} at {node}");
                break;
            }
            assert!(forecast.is_none_or(|(_, is_open)| is_open), "{forecast:?} at {node}");
        }
        for node in case.after.order() {
            let forecast = case.forecast(&case.after, node);
            assert!(forecast.is_none_or(|(_, is_open)| is_open), "{forecast:?} left at {node}");
        }
    });
}
