//! Judges whether a fold is safe.
//!
//! # Contract
//!
//! A match is its rule together with all its nested operands, and is emitted at its outermost
//! root. Every other node that it covers is either *absorbed* or *copied*.
//!
//! - A node is absorbed if each use of each of its results is an edge that the match follows from
//!   the root or from an absorbed node, and if no match takes its value. It is then emitted only
//!   as a part of this match.
//! - Any other node is copied: it is computed here and wherever else it is needed. Only a pure node
//!   may be, and only if it is shareable or its rule says `duplicate`, and nothing overwrites it.
//! - A read or write is covered at most once. It sinks to the root, so a read may have no write
//!   between it and the root, and a write no read or write, except those that lie above it in the
//!   match and so stay after it. The border of a block counts as a write.
//! - A node that owns regions is emitted right after them, so it is never folded.
//! - No node leaves its region, or sinks past a node that an ordering edge puts after it.
//!
//! Matches are chosen from the last node to the first. When one is judged, all matches that could
//! have copied its root have been chosen, so `needed` already shows what they take.
//!
//! [`admit`] judges one node in constant time. It cannot tell whether a node with several uses is
//! absorbed; [`Footprint`] settles that once the whole match is known.

mod sight;

use crate::node::Effect;
use crate::program::{Facts, Place, Program};
use crate::rule::Edge;
pub(crate) use sight::{Sight, Sights, Viewpoint};

/// Why a node may not be covered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Hazard {
    /// Something other than the edge from this place needs its value.
    Shared {
        parent: Place,
    },
    /// This place above it is copied, so it would be too.
    BeneathShared {
        parent: Place,
    },
    /// The match also takes its value.
    AlsoOperand,
    RunsTwice,
    CrossesEffect,
    CrossesRegion,
    OwnsRegions,
    CrossesOrdering,
    FoldingIsOff,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Fate {
    Absorbed,
    Unsure,
    Copied,
}

/// A covered node, as the nodes beneath it see it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Standing {
    pub place: Place,
    pub fate: Fate,
    /// The writes from here up to the root, without the root.
    writes: u8,
    effects: u8,
}

impl Standing {
    pub fn root(place: Place) -> Self {
        Self { place, fate: Fate::Absorbed, writes: 0, effects: 0 }
    }
}

#[inline]
pub(crate) fn can_copy(facts: &Facts, rule_duplicates: bool) -> bool {
    facts.effect == Effect::Pure && !facts.is_overwritten && (facts.is_shareable || rule_duplicates)
}

/// Judges covering `place` through an edge from `parent`, in a match whose root is at `root`.
#[inline]
pub(crate) fn admit<Id: Copy + Eq>(
    program: &Program<Id>,
    root: Place,
    parent: Standing,
    place: Place,
    can_copy: bool,
) -> Result<Standing, Hazard> {
    let (facts, root_facts) = (program.at(place), program.at(root));
    if facts.region != root_facts.region {
        return Err(Hazard::CrossesRegion);
    }
    if !program.deadlines.is_empty()
        && program.deadlines.get(&place).is_some_and(|&deadline| deadline < root)
    {
        return Err(Hazard::CrossesOrdering);
    }
    let fate = match parent.fate {
        Fate::Copied if !can_copy => return Err(Hazard::BeneathShared { parent: parent.place }),
        _ if facts.is_kept(place) => Fate::Copied,
        Fate::Absorbed if facts.uses > 1 => Fate::Unsure,
        inherited => inherited,
    };
    if fate == Fate::Copied && !can_copy {
        return Err(Hazard::Shared { parent: parent.place });
    }
    if crosses_effect(facts, root_facts, parent) {
        return Err(Hazard::CrossesEffect);
    }
    let writes = parent.writes.saturating_add(u8::from(facts.effect == Effect::Writes));
    let effects = parent.effects.saturating_add(u8::from(facts.effect != Effect::Pure));
    Ok(Standing { place, fate, writes, effects })
}

#[inline]
fn crosses_effect(facts: &Facts, root: &Facts, parent: Standing) -> bool {
    let (up_to_root, passable) = match facts.effect {
        Effect::Pure => return false,
        Effect::Reads => (
            facts.writes_after.wrapping_sub(root.writes_after),
            u32::from(parent.writes) + u32::from(root.effect == Effect::Writes),
        ),
        Effect::Writes => (
            facts.effects_after.wrapping_sub(root.effects_after),
            u32::from(parent.effects) + u32::from(root.effect != Effect::Pure),
        ),
    };
    up_to_root > passable
}

/// One edge by which a match covers a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Covering {
    pub place: Place,
    pub parent: Place,
    pub edge: Edge,
    /// The index of the rule whose pattern has the node.
    pub rule: usize,
    pub can_copy: bool,
    /// False for the further edges of a name that is used twice, which is built once.
    pub runs: bool,
}

/// Everything that one match covers and takes.
#[derive(Debug, Default)]
pub(crate) struct Footprint {
    pub coverings: Vec<Covering>,
    pub taken: Vec<Place>,
    /// In descending order.
    absorbed: Vec<Place>,
}

impl Footprint {
    pub fn clear(&mut self) {
        self.coverings.clear();
        self.taken.clear();
    }

    /// Calls `refuse` with each covering that the match may not have, from the root down.
    pub fn judge<Id: Copy + Eq>(
        &mut self,
        program: &Program<Id>,
        root: Place,
        mut refuse: impl FnMut(&Covering, Hazard),
    ) {
        let Self { coverings, taken, absorbed } = self;
        // Users come after what they use, so this puts every parent before its children.
        coverings.sort_unstable_by(|a, b| b.cmp(a));
        taken.sort_unstable();
        absorbed.clear();
        absorbed.push(root);
        for edges in coverings.chunk_by(|a, b| a.place == b.place) {
            let (place, facts) = (edges[0].place, program.at(edges[0].place));
            let is_absorbed =
                |parent: Place| absorbed.binary_search_by(|other| parent.cmp(other)).is_ok();
            let distinct = edges.chunk_by(|a, b| (a.parent, a.edge) == (b.parent, b.edge));
            let hazard = if let Some(edge) = edges.iter().find(|edge| !is_absorbed(edge.parent)) {
                Some(Hazard::BeneathShared { parent: edge.parent })
            } else if taken.binary_search(&place).is_ok() {
                Some(Hazard::AlsoOperand)
            } else if distinct.count() < facts.uses as usize {
                Some(Hazard::Shared { parent: edges[0].parent })
            } else if facts.effect != Effect::Pure
                && edges.iter().filter(|edge| edge.runs).count() > 1
            {
                Some(Hazard::RunsTwice)
            } else {
                None
            };
            match hazard {
                None => absorbed.push(place),
                Some(hazard) => {
                    edges.iter().filter(|edge| !edge.can_copy).for_each(|edge| refuse(edge, hazard))
                }
            }
        }
    }
}
