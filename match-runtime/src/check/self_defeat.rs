//! Finds a rule that fold safety always refuses, because it takes the value of a node that it covers.

use super::finding::{Detail, Finding};
use crate::node::{Effect, NodeClass};
use crate::rule::{Goal, Rule, Source};

pub(super) fn find(rule: &'static Rule) -> Option<Finding> {
    let can_copy = |class: &&NodeClass| {
        class.effect() == Effect::Pure && (class.is_shareable() || rule.declaration.duplicate)
    };
    let mut taken = rule.needs().filter_map(|(source, goal)| match *source {
        Source::One(position @ 1..) if goal == Goal::VALUE => Some(&rule.pattern.steps[position]),
        _ => None,
    });
    let step = taken.find(|step| step.is_typed() && !step.classes.iter().any(can_copy))?;
    let detail = Detail::NeverSafe { capture: step.position.name, class: step.classes[0] };
    Some(Finding { detail, rules: vec![rule] })
}
