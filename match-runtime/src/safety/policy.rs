//! What differs between the uses of fold safety.

use crate::facts::{Analysis, Facts, Place, flag};
use crate::ir::Ir;
use crate::rewrite::Order;
use crate::rule::Rule;

pub(crate) trait Policy {
    /// Lowering chooses matches from the last node to the first, so the facts already show what
    /// the later ones take. It emits a node right after its regions, so it never folds their owner.
    /// A rewrite may take the value of a node that it covers, and absorbs one with several uses
    /// only if it is `exclusive`.
    const IS_LOWERING: bool;

    /// The flag of a node that lowering cannot absorb.
    const KEPT: u32 = flag::KEPT;

    /// Whether `rule` may cover a node with these flags although something else needs it.
    fn can_copy(flags: u32, rule: &Rule) -> bool;

    /// A number that grows with program order.
    fn position(&self, place: Place) -> u64;

    /// What comes before a place that is not the first. It may be dead.
    fn previous(&self, place: Place) -> Place {
        place - 1
    }

    /// The scheduled place at which a node stands.
    fn anchor(&self, place: Place) -> Place;

    /// What keeps the effect in `flags` from sinking from `place` to `until`.
    fn obstacle(&self, facts: &Facts, place: Place, flags: u32, until: Place) -> Option<Place>;
}

/// Whether a node may be computed twice: if it is shareable, or the rule says `duplicate`.
#[inline]
pub(crate) fn can_copy(flags: u32, duplicate: bool) -> bool {
    flags & (flag::EFFECT | flag::OVERWRITTEN) == 0 && (flags & flag::SHAREABLE != 0 || duplicate)
}

/// The graph does not change, so places are in program order.
pub(crate) struct Lowering;

impl Policy for Lowering {
    const IS_LOWERING: bool = true;

    #[inline]
    fn can_copy(flags: u32, rule: &Rule) -> bool {
        can_copy(flags, rule.declaration.duplicate)
    }

    #[inline]
    fn position(&self, place: Place) -> u64 {
        place.into()
    }

    #[inline]
    fn anchor(&self, place: Place) -> Place {
        place
    }

    #[inline]
    fn obstacle(&self, facts: &Facts, place: Place, flags: u32, until: Place) -> Option<Place> {
        facts.obstacle(place, flags, until)
    }
}

/// Unless it is `exclusive`, a rule may cover any pure node, which survives for its other users.
pub(crate) struct Rewriting<'a>(pub &'a Order);

impl Policy for Rewriting<'_> {
    const IS_LOWERING: bool = false;

    #[inline]
    fn can_copy(flags: u32, rule: &Rule) -> bool {
        can_copy(flags, !rule.declaration.exclusive)
    }

    #[inline]
    fn position(&self, place: Place) -> u64 {
        self.0.position(place)
    }

    fn previous(&self, place: Place) -> Place {
        self.0.previous(place)
    }

    #[inline]
    fn anchor(&self, place: Place) -> Place {
        self.0.anchor(place)
    }

    #[inline]
    fn obstacle(&self, facts: &Facts, place: Place, flags: u32, until: Place) -> Option<Place> {
        self.0.obstacle(facts, place, flags, until)
    }
}

/// Whether replacing `root` with `value` would give two values one storage, which is overwritten.
#[inline]
pub(crate) fn shares_storage<I: Ir>(
    facts: &Analysis<I::Id>,
    graph: &I,
    root: Place,
    value: I::Id,
) -> bool {
    let is_overwritten = |place| facts.at(place).is(flag::OVERWRITTEN);
    facts.has_overwrites
        && facts
            .locate(graph, graph.resolve(value))
            .is_some_and(|(place, _)| is_overwritten(place) || is_overwritten(root))
}
