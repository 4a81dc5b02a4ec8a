//! Finds a rule that fold safety always refuses, because it takes the value of a node that it covers.

use std::iter::successors;

use super::finding::{Detail, Finding};
use super::fold_safety::may_copy;
use crate::rule::{Goal, Rule, Source};

pub(super) fn find(rule: &'static Rule) -> Option<Finding> {
    let refused = taken_in_vain(rule, rule.declaration.duplicate)?;
    let incurable = taken_in_vain(rule, true);
    let step = &rule.pattern.steps[incurable.unwrap_or(refused)];
    let detail = Detail::NeverSafe {
        capture: step.position.name,
        class: step.classes[0],
        needs_duplicate: incurable.is_none(),
    };
    Some(Finding { detail, rules: vec![rule] })
}

/// A covered position whose value the rule takes. That copies its node and those beneath it, and
/// one of them may not be copied.
fn taken_in_vain(rule: &Rule, duplicate: bool) -> Option<usize> {
    let steps = &rule.pattern.steps;
    let is_uncopyable = |&position: &usize| {
        let step = &steps[position];
        step.covers() && !step.classes.iter().any(|class| may_copy(class, duplicate))
    };
    let upwards =
        |position: usize| successors(Some(position), |&at| (at > 0).then(|| steps[at].parent));
    let mut taken = rule.needs().filter_map(|(source, goal)| match *source {
        Source::One(position @ 1..) if goal == Goal::VALUE => Some(position),
        _ => None,
    });
    taken
        .find(|&top| (top..steps.len()).filter(is_uncopyable).flat_map(upwards).any(|at| at == top))
}
