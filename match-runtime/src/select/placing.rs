//! Searches for, and commits, a match that has a place of its own.
//!
//! Its nodes are first judged as if nothing were in their way. Once its operands are known too,
//! `safety::placement` finds its place. An operand that stands in the way of that is banned.

use super::partners::Partners;
use super::plan::{Choice, Entry};
use super::request::{Refusal, Request};
use super::search::{ANY, Search};
use super::sharing::MAX_BAN_ROUNDS;
use crate::facts::{Def, Facts, Moment, Place};
use crate::matcher::Variant;
use crate::rule::{Goal, Placing, Rule};
use crate::safety::{self, Hazard, Misplacement, Placement, Policy, Standing, Unplaced};

#[derive(Debug, Default)]
pub(crate) struct Placer {
    /// Whether the outermost match that is being tried has a place of its own.
    pub(super) is_open: bool,
    pub placement: Placement,
    pub(super) partners: Partners,
    verdict: Option<Result<Moment, Misplacement>>,
}

impl<P: Policy, const FULL: bool> Search<'_, P, FULL> {
    /// Pushes one order of a variant. If it `resumes`, that is the next match after the last one.
    #[cold]
    #[inline(never)]
    pub fn try_placed(
        &mut self,
        (variant, placing): (&Variant, &Placing),
        swaps: u64,
        request: Request,
        resumes: bool,
    ) -> Option<u32> {
        match placing.partners.is_empty() {
            true if resumes => None,
            true => self.try_place(variant, swaps, request),
            false => self.try_partners((variant, placing), swaps, request, resumes),
        }
    }

    /// The plan's frame holds the partners.
    pub(super) fn try_place(
        &mut self,
        variant: &Variant,
        swaps: u64,
        request: Request,
    ) -> Option<u32> {
        let bottom = self.plan.top;
        // What an operand may cover differs.
        (self.scratch.placer.is_open, self.winners_root) = (true, None);
        let covered = self.push_match::<false, ANY>(variant, swaps, request);
        let covered = self.judge_sharing(covered, (variant, swaps), bottom, request);
        (self.scratch.placer.is_open, self.winners_root) = (false, None);
        match covered.and(self.scratch.placer.verdict.take()) {
            Some(Ok(moment)) => {
                self.plan.set_word(bottom + variant.rule.pattern.steps.len(), moment.0);
                covered
            }
            verdict => {
                self.plan.top = bottom;
                self.refuse(Refusal::Misplaced(verdict?.err()?))
            }
        }
    }

    /// Judges one node of the open match, or of one of its operands.
    #[cold]
    pub(super) fn admit_unplaced(
        &self,
        (rule, slot): (&Rule, u8),
        parent: Standing,
        place: Place,
    ) -> Result<Standing, Hazard> {
        let (facts, root, step) = (&*self.facts, self.root, &rule.pattern.steps[usize::from(slot)]);
        if !step.is_root() && step.position.provides.is_empty() {
            return safety::admit(
                (facts, &Unplaced::<P, false>(&self.policy)),
                root,
                parent,
                place,
                rule,
            );
        }
        safety::admit((facts, &Unplaced::<P, true>(&self.policy)), root, parent, place, rule)?;
        Ok(Standing::plain(place, root))
    }

    /// Finds the place of the open match, whose footprint is safe. Returns whether it has banned a
    /// node of an operand instead.
    #[cold]
    pub(super) fn ban_misplaced(&mut self, bottom: usize) -> bool {
        let Some((choice, placing)) = placed(self.plan.choices(self.index, bottom)) else {
            return false;
        };
        let (bans, placer) = (&mut self.scratch.bans, &mut self.scratch.placer);
        if P::IS_LOWERING {
            self.facts.moves.sort_orderings();
        } else {
            bans.footprint.taken.extend(within_reach(self.facts, choice));
        }
        match placer.placement.find((self.facts, &self.policy), &bans.footprint, (choice, placing))
        {
            Err(((place, Some(rule)), _)) if bans.rounds < MAX_BAN_ROUNDS => {
                bans.banned.insert((place, rule.index), Hazard::Misplaced);
                true
            }
            verdict => {
                placer.verdict = Some(verdict.map_err(|(_, misplacement)| misplacement));
                false
            }
        }
    }

    /// Leaves the traces of the match above `bottom` in the plan, whose demand has been noted.
    #[cold]
    #[inline(never)]
    pub(super) fn commit_place(&mut self, bottom: usize) {
        self.trace_match(bottom);
        let Some((choice, _)) = placed(self.plan.choices(self.index, bottom)) else { return };
        let (footprint, placement) =
            (&self.scratch.bans.footprint, &mut self.scratch.placer.placement);
        let (facts, moment) = (&mut *self.facts, choice.moment());
        placement.list_members(facts, footprint, choice);
        placement.members.iter().for_each(|&(place, _)| facts.move_to(place, moment));
        footprint.taken.iter().for_each(|&place| facts.want_by(place, moment));
        footprint.delivered.iter().for_each(|&place| facts.deliver(place));
        footprint.delivered[1..].iter().for_each(|&place| facts.release(place));
        self.plan.has_moves |= moment != Moment::of(self.root);
    }

    /// Puts each match of the finished plan at its moment.
    #[cold]
    #[inline(never)]
    pub(super) fn sort_plan(&mut self) {
        let (mut entries, mut matches) = (self.plan.entries(self.index, 0), Vec::new());
        let mut end = entries.top;
        while let Some(entry) = entries.next() {
            let moment = match entry {
                Entry::Choice(_, choice) if choice.rule.goal != Goal::VALUE => continue,
                Entry::Choice(_, choice) => choice.moment(),
                Entry::Fallback(place) => Moment::of(place),
                Entry::Mark(index) => Moment::before(self.facts.outline.marks[index].0 as Place),
            };
            matches.push((moment, entries.top..end));
            end = entries.top;
        }
        // A mark came before all that moves to its moment, and so stays before that.
        matches.sort_by_key(|(moment, _)| *moment);
        self.plan.rearrange(matches.into_iter().rev().map(|(_, words)| words));
    }
}

impl Choice<'_> {
    /// Where an outermost match is emitted.
    pub fn moment(&self) -> Moment {
        match self.rule.placing {
            Some(_) => Moment(self.slots[self.rule.pattern.steps.len()]),
            None => Moment::of(self.slots[0]),
        }
    }

    /// The nodes that a match with a place of its own delivers, its last root first.
    pub fn delivered(&self, facts: &Facts) -> impl Iterator<Item = Place> {
        let slots = self.rule.placing.iter().flat_map(|placing| &placing.delivered);
        slots.map(|&slot| facts.place(self.slots[usize::from(slot)]))
    }

    /// Their values that are in use, each with its place among the `count` that the method returns.
    pub fn delivered_values(
        &self,
        facts: &Facts,
        placing: &Placing,
        count: usize,
    ) -> impl Iterator<Item = (Def, usize)> {
        placing.delivered.iter().zip(self.delivered(facts)).flat_map(move |(&slot, place)| {
            (0..facts.used_results(place)).filter_map(move |result| {
                facts.result(place, result).zip(placing.index_of(slot, result, count))
            })
        })
    }
}

/// The outermost of one match's choices, if it has a place of its own.
fn placed<'a>(choices: impl Iterator<Item = Choice<'a>>) -> Option<(Choice<'a>, &'static Placing)> {
    let choice = choices.last()?;
    Some((choice, choice.rule.placing.as_deref()?))
}

/// The nodes that a rewrite's method may use without taking them as values: by their ids, or through
/// the fields of a covered node.
fn within_reach<'a>(facts: &'a Facts, choice: Choice<'a>) -> impl Iterator<Item = Place> {
    let (pattern, node) = (&choice.rule.pattern, move |at: usize| facts.place(choice.slots[at]));
    let is_covered = move |place: &Place| pattern.covered.iter().any(|&at| node(at) == *place);
    let inputs = pattern.covered.iter().flat_map(move |&at| facts.inputs(node(at)));
    let named = (0..pattern.steps.len()).filter(|&at| pattern.steps[at].position.is_kept);
    inputs.map(|def| facts.place(def)).filter(move |it| !is_covered(it)).chain(named.map(node))
}
