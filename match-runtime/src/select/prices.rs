//! What the cheapest cover expects each value to cost.
//!
//! Prices are relative to a baseline in which every read and write is emitted alone, for its
//! effect, and no pure node is. A match's price is the cost of its rules, plus the price of each
//! value that it takes, less the baseline of each effect that it absorbs. On a tree the prices of
//! the chosen matches add up exactly. A shared value's price is split among its uses.

use super::plan::Choice;
use super::request::Request;
use super::search::Search;
use crate::facts::{Place, Record, flag};
use crate::matcher::Variant;
use crate::rule::{Goal, Source};
use crate::safety::{Fate, Lowering, Policy};

/// The price of a node that no rule covers: high, but finite, so that differences keep a meaning.
const UNCOVERED: f64 = 1e12;

#[derive(Clone, Copy, Debug, Default)]
struct Price {
    /// Of emitting the node for its effect alone. Zero for a pure node.
    baseline: f64,
    /// Of having its value as well.
    value: f64,
}

#[derive(Debug, Default)]
pub(crate) struct Prices(Vec<Price>);

impl Prices {
    #[inline]
    fn of_taking(&self, place: Place, record: &Record) -> f64 {
        let price = self.0[place as usize].value;
        match (record.is(flag::NEEDED), record.is(flag::SHAREABLE)) {
            (true, _) => 0.0,
            // Its other users will probably copy it, which leaves this one to pay for all of it.
            (false, true) => price,
            (false, false) => price / f64::from(record.uses.max(1)),
        }
    }

    /// The users outside the match no longer pay their parts of the value.
    fn of_delivering(&self, place: Place, record: &Record, is_root: bool) -> f64 {
        let own =
            if is_root || record.is(flag::NEEDED) { 0.0 } else { 1.0 / f64::from(record.uses) };
        (own - 1.0) * self.0[place as usize].value
    }

    #[inline]
    fn of_absorbing(&self, place: Place) -> f64 {
        -self.0[place as usize].baseline
    }
}

impl<P: Policy, const FULL: bool> Search<'_, P, FULL> {
    /// The price of the match in the plan's frame, without its operands.
    #[inline(always)]
    pub(super) fn own_price(
        &mut self,
        variant: &Variant,
        swaps: u64,
        request: Request,
        is_plain: bool,
    ) -> f64 {
        let (facts, prices, rule) = (&*self.facts, &self.scratch.prices, variant.rule);
        let (slots, mut price) = (self.plan.words_above(), 0.0);
        for &position in rule.pattern.covered.iter().filter(|&&it| it > 0 || request.depth > 0) {
            let place = facts.place(slots[position]);
            if facts.at(place).is(flag::EFFECT) && !rule.pattern.steps[position].is_echo {
                price += prices.of_absorbing(place);
            }
        }
        price += f64::from(Choice { rule, swaps, slots }.cost(facts, self.code));
        if variant.is_unusual {
            for &slot in rule.placing.iter().flat_map(|placing| &placing.delivered[1..]) {
                let (place, step) =
                    (facts.place(slots[usize::from(slot)]), &rule.pattern.steps[usize::from(slot)]);
                price += prices.of_delivering(place, facts.at(place), step.is_root());
            }
        }
        let taking = |def| prices.of_taking(facts.place(def), facts.at(facts.place(def)));
        let share =
            |consumer| self.share(request.depth, consumer, is_plain || variant.tests.is_empty());
        for need in rule.needs.iter().filter(|need| need.goal == Goal::VALUE) {
            match need.source {
                Source::One(position) => price += share(need.consumer) * taking(slots[position]),
                ref edges => edges
                    .values(facts, slots)
                    .for_each(|def| price += share(need.consumer) * taking(def)),
            }
        }
        price
    }

    /// The part that a match pays for what lies beneath its node at `position`.
    #[inline(always)]
    pub(super) fn share(&self, depth: u8, position: u8, is_plain: bool) -> f64 {
        let level = &self.scratch.levels[usize::from(depth)];
        match (self.is_priced() && !is_plain).then(|| level.standings[usize::from(position)]) {
            Some(node) if node.fate == Fate::Copied => {
                level.share.min(1.0 / f64::from(self.facts.at(node.place).uses.max(1)))
            }
            _ => level.share,
        }
    }
}

impl Search<'_, Lowering, true> {
    /// Prices every node from its inputs' prices: the dynamic programme of the cheapest cover.
    pub fn estimate_prices(&mut self) {
        self.scratch.prices.0.clear();
        self.scratch.prices.0.reserve(self.facts.scheduled as usize);
        for place in 0..self.facts.scheduled {
            let (record, mut price) = (*self.facts.at(place), Price::default());
            if record.needs_rule() {
                if record.is(flag::EFFECT | flag::OWNS_REGIONS) {
                    price.baseline = self.price(place, 0);
                }
                if record.uses > 0 {
                    price.value =
                        self.price(place, self.facts.used_results(place)) - price.baseline;
                }
            }
            self.scratch.prices.0.push(price);
        }
    }

    fn price(&mut self, place: Place, results: u32) -> f64 {
        (self.plan.top, self.winners_root) = (0, None);
        match self.best_at(Request::root(place, results)) {
            Some(winner) => winner.price,
            None if self.has_fallback => {
                let inputs = self.facts.inputs(place).map(|def| self.facts.place(def));
                let taking = |input| self.scratch.prices.of_taking(input, self.facts.at(input));
                1.0 + inputs.map(taking).sum::<f64>()
            }
            None => UNCOVERED,
        }
    }
}
