//! What the search is asked for, and what it answers.

use crate::facts::{Def, Place};
use crate::matcher::{Mismatch, Reason};
use crate::rule::{Goal, Rule};
use crate::safety::{Hazard, Misplacement};

/// How deep operands nest. Beneath that, only conversions build them.
pub(crate) const MAX_NESTING: u8 = 8;

/// Lists of operands that nest would otherwise multiply.
pub(crate) const MAX_OPERAND_NODES: u32 = 1024;

/// In one chain. Types that all convert to each other have factorially many.
pub(crate) const MAX_CONVERSIONS: u32 = 4096;

/// What a match is wanted for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Request {
    pub value: Def,
    /// A result of the covered node whose edge leads to `value`, or at depth 0 the outermost root.
    pub consumer: Def,
    /// How many results are needed.
    pub results: u32,
    pub goal: Goal,
    /// How many operands lie above this one.
    pub depth: u8,
    /// Whether every node above is plainly safe. If not, the level holds the consumer's standing.
    pub(super) is_plain: bool,
}

impl Request {
    #[inline]
    pub fn root(value: Place, results: u32) -> Self {
        Self { value, consumer: value, results, goal: Goal::VALUE, depth: 0, is_plain: true }
    }
}

/// A match that applies.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Winner {
    pub rule: &'static Rule,
    /// With the nodes of its operands.
    pub covered: u32,
    /// Zero unless the strategy is `Cheapest`.
    pub price: f64,
    pub(super) variant: u32,
}

/// Why a rule does not apply.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum Refusal {
    Mismatch(Mismatch<Def>),
    #[default]
    TooManyOrders,
    TooManyConversions,
    TooLarge,
    TooFewResults,
    TooDeep,
    Consumer,
    Guard,
    /// The IR did not give the guard a node that it names.
    Unreadable,
    /// With the position in the pattern.
    Fold(u8, Place, Hazard),
    /// No rule builds this operand of this value.
    Operand(Goal, Def),
    /// A conversion would come back to a type that it started from.
    Cycle,
    /// A rewrite can only return a value that exists, which would share the root's storage.
    SharesStorage,
    /// No earlier nodes match the other roots.
    NoPartner,
    Misplaced(Misplacement),
}

impl Refusal {
    /// The more telling of two refusals of one rule: the first of an order that matched, or else
    /// the mismatch that got furthest.
    pub(super) fn or_earlier(self, earlier: Option<Self>) -> Self {
        let progress = |refusal: &Self| match *refusal {
            Self::Mismatch(Mismatch { reason: Reason::NoSwap, .. }) => 0,
            Self::Mismatch(mismatch) => 1 + u32::from(mismatch.position),
            Self::NoPartner => u32::MAX - 1,
            _ => u32::MAX,
        };
        earlier.filter(|earlier| progress(earlier) >= progress(&self)).unwrap_or(self)
    }
}
