//! Judges a whole match in which some covered node has several uses.

use std::cmp::Reverse;

use super::{Hazard, Policy, can_copy};
use crate::facts::{Facts, Place, flag};
use crate::rule::{Edge, Rule};

/// One edge by which a match covers a node.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Covering {
    pub place: Place,
    pub parent: Place,
    pub edge: Edge,
    /// The rule whose pattern has the node.
    pub rule: &'static Rule,
    /// False for the further edges of a name that is used twice, which is built once.
    pub runs: bool,
    /// Whether the method takes its value, or one above it. A rewrite then leaves it standing.
    pub is_kept: bool,
}

/// Everything that one match covers and takes.
#[derive(Debug, Default)]
pub(crate) struct Footprint {
    pub coverings: Vec<Covering>,
    pub taken: Vec<Place>,
    /// The roots and provided nodes of a match with a place of its own, its last root first.
    pub delivered: Vec<Place>,
    /// From the last to the first.
    absorbed: Vec<Reverse<u64>>,
}

impl Footprint {
    pub fn clear(&mut self) {
        self.coverings.clear();
        self.taken.clear();
        self.delivered.clear();
    }

    /// Whether the judged match is all that computes the node at `place`.
    pub fn absorbs(&self, policy: &impl Policy, place: Place) -> bool {
        self.absorbed.binary_search(&Reverse(policy.position(place))).is_ok()
            || self.delivered.contains(&place)
    }

    /// Calls `refuse` with each covering that the match may not have, from the root down.
    pub fn judge<P: Policy>(
        &mut self,
        (facts, policy): (&Facts, &P),
        root: Place,
        mut refuse: impl FnMut(&Covering, Hazard),
    ) {
        let Self { coverings, taken, delivered, absorbed } = self;
        // Users come after what they use, so this puts every parent before its children.
        let key = |place| Reverse(policy.position(place));
        coverings.sort_unstable_by_key(|it| (key(it.place), key(it.parent), it.edge));
        taken.sort_unstable();
        absorbed.clear();
        absorbed.push(key(root));
        for edges in coverings.chunk_by(|a, b| a.place == b.place) {
            let (place, record) = (edges[0].place, facts.at(edges[0].place));
            if delivered.contains(&place) {
                continue;
            }
            let is_copied = |edge: &&Covering| {
                absorbed.binary_search(&key(edge.parent)).is_err()
                    && !delivered.contains(&edge.parent)
            };
            let distinct = edges.chunk_by(|a, b| (a.parent, a.edge) == (b.parent, b.edge));
            let hazard = if let Some(edge) = edges.iter().find(is_copied) {
                Hazard::BeneathShared { parent: edge.parent }
            } else if P::IS_LOWERING && taken.binary_search(&place).is_ok() {
                Hazard::AlsoOperand
            } else if distinct.count() < record.uses as usize {
                Hazard::Shared { parent: edges[0].parent }
            } else if record.is(flag::EFFECT) && edges.iter().filter(|edge| edge.runs).count() > 1 {
                Hazard::RunsTwice
            } else {
                absorbed.push(key(place));
                continue;
            };
            let barred = edges.iter().filter(|edge| match !P::IS_LOWERING && edge.is_kept {
                true => !can_copy(record.flags, true),
                false => !P::can_copy(record.flags, edge.rule),
            });
            barred.for_each(|edge| refuse(edge, hazard));
        }
    }
}
