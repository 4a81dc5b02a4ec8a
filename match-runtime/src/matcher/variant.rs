//! One order of the inputs of one rule's pattern.

use crate::rule::{Goal, Need, NodeTest, Rule, SPARE_SLOT, Source};
use crate::select::Layout;

/// What choosing a plainly safe match does to the demand for earlier nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Demand {
    /// It takes the inputs of the outermost root.
    Unchanged,
    /// It takes the inputs of all that it covers.
    Absorbs,
    Recounted,
}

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
    pub demand: Demand,
    /// The positions that it covers, less the outermost root.
    pub folded: &'static [usize],
    /// If its pattern tests at most the class of its root, the slots that the first two edges fill.
    pub lone: Option<[u8; 2]>,
    /// Whether it takes lists or fields as values, or computes its cost.
    pub has_extras: bool,
}

impl Variant {
    /// The variants of `rule`, in the order in which they are tried.
    pub(super) fn all(rule: &'static Rule) -> impl Iterator<Item = Self> + Clone {
        let is_wide = rule.pattern.is_wide();
        let has_other_operands =
            rule.operands.iter().any(|it| !matches!(it.source, Source::One(1..)));
        let folded =
            rule.pattern.covered.get(usize::from(rule.goal == Goal::VALUE)..).unwrap_or(&[]);
        let has_repeats = rule.pattern.steps.iter().any(|step| step.position.same_as.is_some());
        let first = Self {
            rule,
            swaps: 0,
            number: 0,
            tests: &rule.pattern.tests,
            operands: if has_other_operands { &[] } else { &rule.operands },
            has_other_operands,
            demand: match () {
                () if rule.placing.is_some()
                    || !rule.pattern.looked_at.is_empty()
                    || rule.ignores_inputs()
                    || rule.declaration.cost.is_none()
                    || (!folded.is_empty() && has_repeats) =>
                {
                    Demand::Recounted
                }
                () if folded.is_empty() => Demand::Unchanged,
                () => Demand::Absorbs,
            },
            folded,
            lone: None,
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
        let lone = move |swaps| match first.tests {
            _ if first.is_unusual || swaps != 0 => None,
            [] => Some([SPARE_SLOT; 2]),
            [root] if root.rare.is_none() => Some(root.fills),
            _ => None,
        };
        (0..count).map(move |swaps| Self { swaps, lone: lone(swaps), ..first })
    }

    /// Whether it takes any value as it is.
    pub(super) fn is_leaf(&self) -> bool {
        let is_bare = self.tests.is_empty() && !self.rule.has_operands && !self.has_guard;
        is_bare && !self.is_unusual && self.demand == Demand::Unchanged
    }
}
