//! Which of two matches selection prefers. Nothing else in `check` reads what ranks a rule.

use std::cmp::Reverse;

use crate::lower::Strategy;
use crate::rule::Rule;

/// The preference for a match that covers so many nodes, short of source order. Greater wins.
pub(super) fn merit(rule: &Rule, covered: u32) -> impl Ord + Copy + use<> {
    (rule.priority(), covered, Reverse(rule.inheritance))
}

/// [`merit`], with its ties settled.
pub(super) fn preference(rule: &Rule, covered: u32) -> impl Ord + Copy + use<> {
    (merit(rule, covered), Reverse(rule.rank))
}

/// Whether `a` is preferred however much each covers.
pub(super) fn always_beats(a: &Rule, b: &Rule) -> bool {
    merit(a, 0) > merit(b, u32::MAX)
}

/// Whether `a` is preferred if each covers only its own pattern.
pub(super) fn beats_as_written(a: &Rule, b: &Rule) -> bool {
    preference(a, a.pattern.size) > preference(b, b.pattern.size)
}

/// Whether source order alone prefers `a` if both cover the same number of nodes.
pub(super) fn wins_a_tie(a: &Rule, b: &Rule, strategy: Strategy) -> bool {
    merit(a, 0) == merit(b, 0)
        && preference(a, 0) > preference(b, 0)
        && (strategy != Strategy::Cheapest || a.declaration.cost == b.declaration.cost)
}

/// Whether cost is known not to favour `b`.
pub(super) fn costs_no_more(a: &Rule, b: &Rule, strategy: Strategy) -> bool {
    let costs = a.declaration.cost.zip(b.declaration.cost);
    strategy != Strategy::Cheapest || costs.is_some_and(|(a, b)| a <= b)
}
