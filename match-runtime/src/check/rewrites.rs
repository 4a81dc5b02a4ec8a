//! Finds the mistakes that only a rewrite can make.

use super::finding::{Detail, Finding};
use crate::rule::{Goal, Rule};

/// A bare name converts between operand types, of which rewriting has none.
pub(super) fn names_no_node(rule: &'static Rule) -> Option<Finding> {
    rule.is_conversion().then(|| Finding { detail: Detail::NamesNoNode, rules: vec![rule] })
}

/// A rule for several classes may return as many ids as the one with the most results needs.
pub(super) fn extra_results(rule: &'static Rule) -> Option<Finding> {
    let classes = rule.pattern.steps[0].classes.iter().copied();
    let class = classes.max_by_key(|class| class.results().unwrap_or(usize::MAX))?;
    let results = class.results()?;
    // Returning the root's id is how a rewrite declines, even if the root has no result.
    let useful = results.max(usize::from(rule.may_decline));
    let is_counted = rule.goal == Goal::VALUE && rule.results != usize::MAX;
    (is_counted && rule.results > useful)
        .then(|| Finding { detail: Detail::ExtraResults { class, results }, rules: vec![rule] })
}
