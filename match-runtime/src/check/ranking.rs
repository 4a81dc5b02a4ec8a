//! What the ranking of matches says of two rules.

use crate::rule::Rule;
use crate::select::Strategy;

/// Whether `a` is preferred however much each covers.
pub(super) fn always_beats(a: &Rule, b: &Rule) -> bool {
    a.merit(0) > b.merit(u32::MAX)
}

/// Whether `a` is preferred if each covers only its own pattern.
pub(super) fn beats_as_written(a: &Rule, b: &Rule) -> bool {
    a.preference(a.pattern.size) > b.preference(b.pattern.size)
}

/// Whether source order alone prefers `a` if both cover the same number of nodes.
pub(super) fn wins_a_tie(a: &Rule, b: &Rule, strategy: Strategy) -> bool {
    (a.phase(), a.merit(0)) == (b.phase(), b.merit(0))
        && a.preference(0) > b.preference(0)
        && (strategy != Strategy::Cheapest || a.declaration.cost == b.declaration.cost)
}

/// Whether cost is known not to favour `b`.
pub(super) fn costs_no_more(a: &Rule, b: &Rule, strategy: Strategy) -> bool {
    let costs = a.declaration.cost.zip(b.declaration.cost);
    strategy != Strategy::Cheapest || costs.is_some_and(|(a, b)| a <= b)
}
