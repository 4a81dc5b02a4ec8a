//! What is known about one node, parameter or further result.

use crate::node::{Effect, FieldKind, Shape};

/// An index into the schedule.
pub(crate) type Place = u32;

/// A value: the place of a parameter or of a node's first result. Further results get the numbers
/// after the last place.
pub(crate) type Def = u32;

/// Stands in a list for an input that is left out.
pub(crate) const HOLE: Def = Def::MAX;

/// The bits of [`Record::flags`].
pub(crate) mod flag {
    /// It stays whatever one match does: its users lie in different trees, or its value is needed.
    /// It is the lowest bit so that it can be part of an index key.
    pub const KEPT: u32 = 1;
    pub const READS: u32 = 1 << 1;
    pub const WRITES: u32 = 1 << 2;
    pub const EFFECT: u32 = READS | WRITES;
    pub const SHAREABLE: u32 = 1 << 3;
    /// See `edges`.
    pub const LISTED: u32 = 1 << 4;
    pub const IN_PLACE: u32 = 1 << 5;
    pub const PARAMETER: u32 = 1 << 6;
    /// It is a further result. Its first input is its node.
    pub const FURTHER: u32 = 1 << 7;
    pub const LIVE: u32 = 1 << 8;
    /// It is an output, or a match has been noted that takes its value.
    pub const NEEDED: u32 = 1 << 9;
    /// It has an effect or regions, and no chosen match covers it.
    pub const PENDING: u32 = 1 << 10;
    /// It, or an alias of it, is overwritten in place.
    pub const OVERWRITTEN: u32 = 1 << 11;
    /// A region, an ordering edge or a loop may hold it back, or it is a phi.
    pub const CONFINED: u32 = 1 << 12;
    pub const OWNS_REGIONS: u32 = 1 << 13;
    pub const IN_DEAD_REGION: u32 = 1 << 14;
    /// A further result of it is used, so it has an entry in `Facts::results`.
    pub const SEVERAL_RESULTS: u32 = 1 << 15;
    /// See `edges`.
    pub const BOUNDED: u32 = 1 << 16;
    /// It is shareable and has no edges.
    pub const SHAREABLE_LEAF: u32 = 1 << 17;
    /// Its users lie in different trees.
    pub const PARTS: u32 = 1 << 18;
    /// It has an edge to a further result.
    pub const USES_FURTHER: u32 = 1 << 19;
    /// It is a phi, or has late or ordering edges. See `special`.
    pub const SPECIAL: u32 = 1 << 20;
    pub const PHI: u32 = 1 << 21;
    /// Its effect touches only some domains.
    pub const NARROW: u32 = 1 << 22;
    /// Only a fold into a deeper loop can cover it, or it can be covered only with such a fold.
    pub const IGNORES_LOOPS: u32 = 1 << 23;
    /// A match has absorbed it together with its edges, which it therefore does not release.
    pub const ABSORBED: u32 = 1 << 24;
    /// No chosen match covers it, as far as the sweep has taken note.
    pub const UNCOVERED: u32 = 1 << 29;
    /// A chosen match with a place of its own gives its value. It then no longer counts as live.
    pub const DELIVERED: u32 = 1 << 30;
    pub const NO_RESULT: u32 = 1 << 31;

    #[inline]
    pub const fn of_effect(effect: super::Effect) -> u32 {
        match effect {
            super::Effect::Pure => 0,
            super::Effect::Reads => READS | PENDING,
            super::Effect::Writes => WRITES | PENDING,
        }
    }
}

/// The flags that every node of a class starts with.
pub(crate) const fn class_flags(shape: &Shape) -> u32 {
    const fn when(holds: bool, flag: u32) -> u32 {
        if holds { flag } else { 0 }
    }
    let (edges, mut singles) = (shape.edges.len(), 0);
    while singles < edges && matches!(shape.edges[singles].kind(), FieldKind::Input) {
        singles += 1;
    }
    let (mut is_special, mut slot) = (shape.flags.phi, 0);
    while slot < edges {
        is_special |= shape.edges[slot].is_late() || shape.edges[slot].is_ordering();
        slot += 1;
    }
    let is_bounded = singles + 1 < edges || shape.flags.has_special_edges;
    flag::of_effect(shape.effect)
        | when(shape.flags.shareable, flag::SHAREABLE)
        | when(shape.flags.in_place, flag::IN_PLACE)
        | when(shape.flags.shareable && edges == 0, flag::SHAREABLE_LEAF)
        | when(edges > 2 || singles < edges || is_bounded, flag::LISTED)
        | when(is_bounded, flag::BOUNDED)
        | when(is_special, flag::SPECIAL)
        | when(shape.flags.phi, flag::PHI | flag::CONFINED)
        | when(matches!(shape.results, Some(0)), flag::NO_RESULT)
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Record {
    /// Its first two edges. Its own place stands for one that it lacks, which saves a branch.
    pub inputs: [Def; 2],
    /// The number of its class, or 0 if no rule names that.
    pub class: u32,
    pub flags: u32,
    /// Edges from live nodes to any of its results, and outputs.
    pub uses: u32,
    /// While uses are counted, the one node that all paths of uses from here end at, or its own place
    /// if they part. From then on its *demand*: the uses that selection has not done away with.
    pub(super) tally: u32,
    /// The last write before it, or the first place after the last border of a block or region.
    pub last_write: Place,
    /// Where its edges start in `Facts::lists`. For a further result, the number of the result.
    pub(super) list: u32,
}

impl Record {
    #[inline]
    pub(super) fn new(place: Place, flags: u32) -> Self {
        Self { inputs: [place; 2], class: 0, flags, uses: 0, tally: place, last_write: 0, list: 0 }
    }

    /// Whether it has any of `flags`.
    #[inline]
    pub fn is(&self, flags: u32) -> bool {
        self.flags & flags != 0
    }

    /// Whether it is a node that is not dead. No parameter or further result is marked as live.
    #[inline]
    pub fn is_live_node(&self) -> bool {
        self.is(flag::LIVE)
    }

    /// Whether it is a live node that lowering matches, as it does no phi.
    #[inline]
    pub fn needs_rule(&self) -> bool {
        self.flags & (flag::LIVE | flag::PHI) == flag::LIVE
    }

    /// Whether it is pure and has no use.
    #[inline]
    pub fn is_unused(&self) -> bool {
        (self.uses | (self.flags & flag::EFFECT)) == 0
    }

    /// Whether the node must be emitted in its own place, given the matches of all later nodes.
    #[inline]
    pub fn is_root(&self) -> bool {
        (self.tally | (self.flags & flag::PENDING)) != 0 && self.needs_rule()
    }
}
