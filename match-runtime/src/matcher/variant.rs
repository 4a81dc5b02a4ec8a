//! One order of the inputs of one rule's pattern.

use crate::rule::{Goal, Need, NodeTest, Rule, Source};
use crate::select::Layout;

/// A wide pattern has one variant for all its orders. The fields after `number` repeat what the
/// search reads of the rule, so that it lies in one place.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Variant {
    pub rule: &'static Rule,
    pub swaps: u64,
    /// Its bit in the index.
    pub number: u32,
    pub tests: &'static [NodeTest],
    /// Its operands, if each is one input of a covered node. Otherwise it has other operands.
    pub operands: &'static [Need],
    pub has_other_operands: bool,
    pub values: &'static [u8],
    pub size: u32,
    pub results: u32,
    /// Its cost, or 0 if it computes that.
    pub cost: u32,
    pub layout: Layout,
    pub has_guard: bool,
    /// Whether it has no place on the search's quick path.
    pub is_unusual: bool,
    /// Whether it does anything but take the inputs of the outermost root.
    pub changes_demand: bool,
    /// Whether it takes lists or fields as values, or computes its cost.
    pub has_extras: bool,
}

impl Variant {
    /// The variants of `rule`, in the order in which they are tried.
    pub(super) fn all(rule: &'static Rule) -> impl Iterator<Item = Self> + Clone {
        let is_wide = rule.pattern.is_wide();
        let has_other_operands =
            rule.operands.iter().any(|it| !matches!(it.source, Source::One(1..)));
        let is_folded = rule.pattern.size > u32::from(rule.goal == Goal::VALUE);
        let first = Self {
            rule,
            swaps: 0,
            number: 0,
            tests: &rule.pattern.tests,
            operands: if has_other_operands { &[] } else { &rule.operands },
            has_other_operands,
            changes_demand: is_folded
                || rule.placing.is_some()
                || !rule.pattern.looked_at.is_empty()
                || rule.ignores_inputs()
                || rule.declaration.cost.is_none(),
            values: &rule.values,
            size: rule.pattern.size,
            // Placement judges the results of such a rule.
            results: rule
                .results
                .try_into()
                .ok()
                .filter(|_| rule.placing.is_none())
                .unwrap_or(u32::MAX),
            cost: rule.declaration.cost.unwrap_or(0),
            layout: rule.layout,
            has_guard: rule.guard().is_some(),
            is_unusual: is_wide
                || rule.placing.is_some()
                || rule.signature.consumer.is_some()
                || rule.lowers_covered
                || (rule.is_conversion() && rule.goal == Goal::VALUE),
            has_extras: rule.placing.is_some()
                || !rule.value_edges.is_empty()
                || rule.declaration.cost.is_none(),
        };
        let count = if is_wide { 1 } else { 1 << rule.pattern.swaps };
        (0..count).map(move |swaps| Self { swaps, ..first })
    }

    /// Whether it takes any value as it is.
    pub(super) fn is_leaf(&self) -> bool {
        let is_bare = self.tests.is_empty() && !self.rule.has_operands && !self.has_guard;
        is_bare && !self.is_unusual && !self.changes_demand
    }
}
