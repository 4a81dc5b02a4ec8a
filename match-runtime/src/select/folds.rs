//! Has fold safety judge each node of a match that is not plainly safe.

use super::request::{Refusal, Request};
use super::search::Search;
use crate::facts::flag;
use crate::matcher::Demand;
use crate::rule::Rule;
use crate::safety::{self, Fate, Hazard, Policy, Standing};

impl<P: Policy, const FULL: bool> Search<'_, P, FULL> {
    /// Judges the match in the plan's frame from the root down, and fills its level's standings.
    #[inline(never)]
    pub(super) fn judge_folds(&mut self, rule: &Rule, request: Request) -> Option<()> {
        self.demand = Demand::Recounted;
        let (depth, consumer) = (usize::from(request.depth), self.consumer_standing(request));
        let Some((_, inner)) = rule.pattern.tests.split_first() else {
            // A conversion at the root cannot take the root's own value.
            let takes_value = match P::IS_LOWERING {
                true => !rule.has_operands && !rule.needs.is_empty(),
                false => !rule.matches_any_node(),
            };
            return if depth == 0 && takes_value { self.refuse(Refusal::Cycle) } else { Some(()) };
        };
        let root = if depth == 0 { consumer } else { self.admit(rule, 0, consumer)? };
        self.scratch.levels[depth].standings.clear();
        self.scratch.levels[depth].standings.resize(rule.pattern.steps.len(), root);
        for test in inner {
            let parent = self.scratch.levels[depth].standings[usize::from(test.parent)];
            self.scratch.levels[depth].standings[usize::from(test.slot)] =
                self.admit(rule, test.slot, parent)?;
        }
        self.is_unsure |= P::IS_LOWERING && rule.lowers_covered;
        let returns_old = !rule.signature.takes_patch && (1..usize::MAX).contains(&rule.results);
        if !P::IS_LOWERING && returns_old && self.facts.at(request.value).is(flag::OVERWRITTEN) {
            return self.refuse(Refusal::SharesStorage);
        }
        Some(())
    }

    pub(super) fn consumer_standing(&self, request: Request) -> Standing {
        match request.is_plain || request.depth == 0 {
            true => Standing::plain(self.facts.place(request.consumer), self.root),
            false => self.scratch.levels[usize::from(request.depth)].consumer,
        }
    }

    fn admit(&mut self, rule: &Rule, slot: u8, parent: Standing) -> Option<Standing> {
        let place = self.facts.place(self.plan.word(self.plan.top + usize::from(slot)));
        let admitted = if self.facts.at(place).is(flag::DELIVERED) {
            Err(Hazard::Delivered)
        } else if rule.pattern.steps[usize::from(slot)].covers() {
            let admitted = match self.scratch.placer.is_open {
                false => safety::admit((self.facts, &self.policy), self.root, parent, place, rule),
                true => self.admit_unplaced((rule, slot), parent, place),
            };
            self.restrict(admitted, rule, parent, place)
        } else {
            safety::look(self.facts, self.root, parent, place)
        };
        let standing = match admitted {
            Ok(standing) => standing,
            Err(hazard) => return self.refuse(Refusal::Fold(slot, place, hazard)),
        };
        if standing.fate == Fate::Unsure {
            self.is_unsure |= !P::can_copy(self.facts.at(place).flags, rule);
        }
        Some(standing)
    }
}
