//! Finds the orders in which one variant of a rewrite applies, and notes those that are refused.

use super::worklist::Worklist;
use crate::facts::Place;
use crate::matcher::{Mismatch, Orders, Reason};
use crate::rule::Rule;
use crate::safety::{Hazard, Rewriting};
use crate::select::{Refusal, Request, Search};

impl Search<'_, Rewriting<'_>, false> {
    /// Makes the plan the next of `orders` that matches at `root`, is safe and passes its guard.
    pub fn next_rewrite(
        &mut self,
        (number, orders): (u32, &mut Orders),
        root: Place,
        worklist: &mut Worklist,
    ) -> bool {
        let rule = self.index.variant(number).rule;
        let request = Request::root(root, self.facts.used_results(root));
        self.plan.clear();
        self.start(root);
        while let Some(swaps) = self.next_order(orders, rule, root) {
            let obstacle = match self.try_order::<true>(number, swaps, &request) {
                Ok(_) => return true,
                // Trees are the same by structure, which a rewrite far beneath them can change.
                Err(Refusal::Mismatch(Mismatch { reason: Reason::NotTheSame, .. })) => root,
                Err(Refusal::Mismatch(_)) => continue,
                Err(Refusal::Fold(_, _, Hazard::CrossesEffect { obstacle })) => obstacle,
                Err(Refusal::TooFewResults) => {
                    worklist.refuse(root, [root]);
                    continue;
                }
                Err(_) => root,
            };
            self.refuse(rule, obstacle, worklist);
        }
        false
    }

    /// Notes that the match at the bottom of the plan did not fire.
    pub fn refuse(&mut self, rule: &Rule, obstacle: Place, worklist: &mut Worklist) {
        self.plan.clear();
        // A mismatch leaves stale values in the later slots.
        let slots = &self.plan.frame()[..rule.pattern.steps.len()];
        let involved = slots.iter().filter(|&&def| (def as usize) < self.facts.records.len());
        worklist.refuse(slots[0], involved.map(|&def| self.facts.place(def)).chain([obstacle]));
    }
}
