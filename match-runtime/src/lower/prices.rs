//! What the cheapest cover expects each value to cost.
//!
//! Prices are relative to a baseline in which every read and write is emitted alone, for its
//! effect, and no pure node is. A match's price is the cost of its rules, plus the price of each
//! value that it takes, less the baseline of each effect that it absorbs. On a tree the prices of
//! the chosen matches add up exactly. A shared value's price is split among its uses.

use crate::program::{Facts, Place};

/// The price of a node that no rule covers: high, but finite, so that differences keep a meaning.
pub(super) const UNCOVERED: f64 = 1e12;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Price {
    /// Of emitting the node for its effect alone. Zero for a pure node.
    pub baseline: f64,
    /// Of having its value as well.
    pub value: f64,
}

#[derive(Debug, Default)]
pub(super) struct Prices(pub Vec<Price>);

impl Prices {
    #[inline]
    pub fn of_taking(&self, place: Place, facts: &Facts) -> f64 {
        let price = self.0[place as usize].value;
        match (facts.needed, facts.is_shareable) {
            (1.., _) => 0.0,
            // Its other users will probably copy it, which leaves this one to pay for all of it.
            (0, true) => price,
            (0, false) => price / f64::from(facts.uses.max(1)),
        }
    }

    #[inline]
    pub fn of_absorbing(&self, place: Place) -> f64 {
        -self.0[place as usize].baseline
    }
}
