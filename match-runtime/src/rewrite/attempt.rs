//! Finds the orders in which one variant of a rewrite applies, and notes those that are refused.

use super::worklist::Worklist;
use crate::facts::Place;
use crate::matcher::{Mismatch, Orders, Reason};
use crate::rule::Rule;
use crate::safety::{Hazard, Rewriting};
use crate::select::{ANY, Refusal, Request, Search};

impl Search<'_, Rewriting<'_>, false> {
    /// Makes the plan the next of `orders` that matches at `root`, is safe and passes its guard.
    pub fn next_rewrite(
        &mut self,
        (number, orders): (u32, &mut Orders),
        root: Place,
        worklist: &mut Worklist,
    ) -> bool {
        let variant = self.index.variant(number);
        let rule = variant.rule;
        let mut results = self.facts.used_results(root);
        if results > variant.results.max(1) {
            results = self.facts.live_results(root);
        }
        let request = Request::root(root, results);
        self.plan.clear();
        self.root = root;
        if let Some((swaps, placing)) = orders.take_held().zip(rule.placing.as_ref()) {
            if self.try_placed((variant, placing), swaps, request, true).is_some() {
                orders.hold();
                return true;
            }
        }
        while let Some(swaps) = self.next_order(orders, rule, root) {
            let covered = match &rule.placing {
                None => self.try_order::<true, ANY>(variant, swaps, request),
                Some(it) => {
                    self.try_placed((variant, it), swaps, request, false).inspect(|_| orders.hold())
                }
            };
            if covered.is_some() {
                return true;
            }
            let obstacle = match self.refusal {
                Refusal::Mismatch(Mismatch { reason: Reason::NotTheSame, .. }) => {
                    worklist.unequal.push(root);
                    continue;
                }
                Refusal::Mismatch(_) => continue,
                Refusal::Fold(_, _, Hazard::CrossesEffect { obstacle }) => obstacle,
                Refusal::TooFewResults => {
                    worklist.refuse(root, [root]);
                    continue;
                }
                _ => root,
            };
            self.note_refusal(rule, obstacle, worklist);
        }
        false
    }

    /// Notes that the match at the bottom of the plan did not fire.
    pub fn note_refusal(&mut self, rule: &Rule, obstacle: Place, worklist: &mut Worklist) {
        self.plan.clear();
        // A mismatch leaves stale values in the later slots.
        let slots = &self.plan.frame()[..rule.pattern.steps.len()];
        let involved = slots.iter().filter(|&&def| (def as usize) < self.facts.records.len());
        worklist.refuse(slots[0], involved.map(|&def| self.facts.place(def)).chain([obstacle]));
    }
}
