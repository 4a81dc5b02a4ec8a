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
//!   that nothing overwrites may be, and only if the [`Policy`] allows it.
//! - A read or write is covered at most once. It sinks to the root, so a read may have no write
//!   between it and the root, and a write no read or write, except those that lie above it in the
//!   match and so stay after it. The border of a block counts as a write. A read passes a write that
//!   shares none of its domains.
//! - No node leaves its region, or sinks past a node that an ordering edge puts after it.
//! - No match crosses a phi.
//! - Where loops count, a node enters a deeper one only if it is shareable or the rule is `free`.
//!
//! [`admit`] judges one node in constant time, unless [`Plainness`] has passed it. It cannot tell
//! whether a node with several uses is absorbed; [`Footprint`] settles that once the whole match is
//! known. A match with a place of its own is emitted where `placement` says.

mod footprint;
mod look;
mod placement;
mod plain;
mod policy;

use crate::facts::{Facts, Place, flag};
use crate::rule::Rule;
pub(crate) use footprint::{Covering, Footprint};
pub(crate) use look::look;
pub(crate) use placement::{Limit, MAX_SPAN, Misplacement, Placement, Unplaced};
pub(crate) use plain::Plainness;
pub(crate) use policy::{Lowering, Policy, Rewriting, can_copy, shares_storage};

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
    /// This effect is in its way, or the border before this place.
    CrossesEffect {
        obstacle: Place,
    },
    CrossesRegion,
    OwnsRegions,
    /// It is a phi, or an incoming value of one.
    CrossesPhi,
    EntersLoop,
    CrossesOrdering,
    FoldingIsOff,
    /// Another match delivers it.
    Delivered,
    /// With it, the outermost match would have no place.
    Misplaced,
    /// It is looked at, but it or an input of it is overwritten in place.
    Overwritten,
    /// It is looked at through an ordering edge, which does not keep it alive.
    Dead,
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
    /// A read that can sink to this place can sink to the root: the nearest write above, or the root.
    for_reads: Place,
    /// The same for a write. It is the nearest effect above, unless another effect stands between
    /// that and the root.
    for_writes: Place,
}

impl Standing {
    /// That of the root, or of a node for which [`Plainness`] holds.
    pub fn plain(place: Place, root: Place) -> Self {
        Self { place, fate: Fate::Absorbed, for_reads: root, for_writes: root }
    }
}

/// Judges covering `place` by `rule` through an edge from `parent`, in a match rooted at `root`.
pub(crate) fn admit<P: Policy>(
    (facts, policy): (&Facts, &P),
    root: Place,
    parent: Standing,
    place: Place,
    rule: &Rule,
) -> Result<Standing, Hazard> {
    let record = facts.at(place);
    let mut uses = record.uses;
    if record.is(flag::PHI) || facts.at(parent.place).is(flag::PHI) {
        return Err(Hazard::CrossesPhi);
    } else if record.is(flag::CONFINED) {
        check_confinement((facts, policy), root, place, rule)?;
        // Rewriting counts ordering edges, but those within the match go with it.
        uses =
            if P::IS_LOWERING { uses } else { facts.uses_apart_from(place, [root, parent.place]) };
    }
    let can_copy = P::can_copy(record.flags, rule);
    let fate = match parent.fate {
        Fate::Copied if !can_copy => return Err(Hazard::BeneathShared { parent: parent.place }),
        _ if P::IS_LOWERING && record.is(P::KEPT) => Fate::Copied,
        _ if !P::IS_LOWERING && uses > 1 && !rule.declaration.exclusive => Fate::Copied,
        Fate::Absorbed if uses > 1 => Fate::Unsure,
        inherited => inherited,
    };
    if fate == Fate::Copied && !can_copy {
        return Err(Hazard::Shared { parent: parent.place });
    }
    let standing = Standing { place, fate, ..parent };
    if !record.is(flag::EFFECT) {
        return Ok(standing);
    }
    let is_write = record.is(flag::WRITES);
    let until = if is_write { parent.for_writes } else { parent.for_reads };
    if let Some(obstacle) = policy.obstacle(facts, place, record.flags, until) {
        return Err(Hazard::CrossesEffect { obstacle });
    }
    Ok(match is_write {
        true => Standing { for_reads: place, for_writes: place, ..standing },
        false if policy.obstacle(facts, place, flag::WRITES, parent.for_writes).is_none() => {
            Standing { for_writes: place, ..standing }
        }
        false => standing,
    })
}

fn check_confinement<P: Policy>(
    (facts, policy): (&Facts, &P),
    root: Place,
    place: Place,
    rule: &Rule,
) -> Result<(), Hazard> {
    let is_before_root = |&other: &Place| other != root && other <= policy.anchor(root);
    let stays_outside = || {
        let is_exempt = facts.at(place).is(flag::SHAREABLE | flag::IGNORES_LOOPS);
        !is_exempt && !rule.declaration.free && !facts.at(root).is(flag::IGNORES_LOOPS)
    };
    if P::IS_LOWERING && facts.at(place).is(flag::OWNS_REGIONS) {
        Err(Hazard::OwnsRegions)
    } else if facts.region(place) != facts.region(root) {
        Err(Hazard::CrossesRegion)
    } else if facts.deadlines.get(&place).is_some_and(is_before_root) {
        Err(Hazard::CrossesOrdering)
    } else if facts.loop_depth(place) < facts.loop_depth(root) && stays_outside() {
        Err(Hazard::EntersLoop)
    } else {
        Ok(())
    }
}
