//! Finds the other roots of a pattern that has several.

use super::request::{Refusal, Request};
use super::search::Search;
use crate::facts::{Place, flag};
use crate::matcher::{Analysed, Matcher, Variant};
use crate::rule::{Join, MAX_ROOTS, Partner, Placing, Rule};
use crate::safety::Policy;

/// How many users of one value are tried as the way to another root. Past that, so many nodes
/// before the last root are.
pub(crate) const MAX_USERS: u32 = 64;

/// How many candidates are tried at one node, for all the roots of one variant together.
const MAX_CANDIDATES: usize = 256;

/// An enumeration of the nodes that may be the other roots, the nearest first.
#[derive(Debug, Default)]
pub(super) struct Partners {
    /// For each partner, those that are left, the nearest last.
    candidates: [Vec<Place>; MAX_ROOTS - 1],
    chosen: [Place; MAX_ROOTS - 1],
    /// How many partners have a list.
    open: usize,
    tried: usize,
}

impl<P: Policy, const FULL: bool> Search<'_, P, FULL> {
    /// Pushes one order of a variant with the next partners that let it apply. It goes on from the
    /// last call if `resumes`.
    pub(super) fn try_partners(
        &mut self,
        (variant, placing): (&Variant, &Placing),
        swaps: u64,
        request: Request,
        resumes: bool,
    ) -> Option<u32> {
        let mut refusal = None;
        if !resumes {
            (self.scratch.placer.partners.open, self.scratch.placer.partners.tried) = (0, 0);
            self.open_partner((variant, placing), swaps, request)?;
        }
        while let Some(open) = self.next_partner() {
            if open < placing.partners.len() {
                self.open_partner((variant, placing), swaps, request);
                continue;
            }
            self.fill_roots(placing, request);
            match self.try_place(variant, swaps, request) {
                Some(covered) => return Some(covered),
                None if matches!(self.refusal, Refusal::Mismatch(_)) => {}
                None => refusal = refusal.or(Some(self.refusal)),
            }
        }
        self.refuse(refusal.unwrap_or(Refusal::NoPartner))
    }

    /// Chooses the next candidate, and gives how many partners then have one.
    fn next_partner(&mut self) -> Option<usize> {
        let partners = &mut self.scratch.placer.partners;
        while let Some(last) =
            partners.open.checked_sub(1).filter(|_| partners.tried < MAX_CANDIDATES)
        {
            if let Some(next) = partners.candidates[last].pop() {
                (partners.chosen[last], partners.tried) = (next, partners.tried + 1);
                return Some(partners.open);
            }
            partners.open = last;
        }
        None
    }

    fn fill_roots(&mut self, placing: &Placing, request: Request) {
        let slots = self.plan.frame();
        slots[0] = request.value;
        for (partner, chosen) in placing.partners.iter().zip(self.scratch.placer.partners.chosen) {
            slots[usize::from(partner.slot)] = chosen;
        }
    }

    /// Lists the candidates for the next partner, if the roots before it match.
    fn open_partner(
        &mut self,
        (variant, placing): (&Variant, &Placing),
        swaps: u64,
        request: Request,
    ) -> Option<()> {
        let (rule, open) = (variant.rule, self.scratch.placer.partners.open);
        let partner = &placing.partners[open];
        self.fill_roots(placing, request);
        let matcher =
            Matcher { subject: Analysed(&self.facts.records, self.facts, self.code), rule };
        if let Err(it) =
            matcher.bind(&variant.tests[..partner.tests], swaps, self.plan.frame(), drop)
        {
            return self.refuse(Refusal::Mismatch(it));
        }
        let mut found = std::mem::take(&mut self.scratch.placer.partners.candidates[open]);
        self.list_candidates(rule, partner, &mut found);
        let partners = &mut self.scratch.placer.partners;
        found.retain(|it| !partners.chosen[..open].contains(it));
        (partners.candidates[open], partners.open) = (found, open + 1);
        Some(())
    }

    fn list_candidates(&self, rule: &Rule, partner: &Partner, found: &mut Vec<Place>) {
        found.clear();
        let mut is_listed = false;
        for join in &partner.joins {
            let start = found.len();
            match self.climb(rule, join, found) {
                Some(()) => is_listed = true,
                None => found.truncate(start),
            }
        }
        let (root, position) = (self.root, |place| self.policy.position(place));
        if !is_listed {
            let first = self.policy.anchor(root).saturating_sub(MAX_USERS);
            let previous = |&it: &Place| (it != first).then(|| self.policy.previous(it));
            found.extend(std::iter::successors(Some(root), previous).take(1 + MAX_USERS as usize));
        }
        found.retain(|&place| {
            let record = self.facts.at(place);
            // A later match has covered it, or none needs it.
            let is_free = record.is_root() && record.is(flag::UNCOVERED | flag::NEEDED);
            position(place) < position(root)
                && self.has_class(rule, partner.slot, place)
                && if P::IS_LOWERING { is_free } else { record.is_live_node() }
        });
        found.sort_unstable_by_key(|&place| position(place));
        found.dedup();
    }

    /// Appends the nodes that lie above the join as its partner does, unless there are too many.
    fn climb(&self, rule: &Rule, join: &Join, found: &mut Vec<Place>) -> Option<()> {
        let start = found.len();
        found.push(self.facts.place(self.plan.word(self.plan.top + usize::from(join.slot))));
        for &slot in &join.path {
            let level = start..found.len();
            let uses: u64 =
                found[level.clone()].iter().map(|&it| u64::from(self.facts.at(it).uses)).sum();
            (uses <= MAX_USERS.into()).then_some(())?;
            for index in level.clone() {
                let users = self.facts.uses_of(found[index]).filter_map(|it| it.user);
                found.extend(users.filter(|&user| self.has_class(rule, slot, user)));
            }
            found.drain(level);
        }
        Some(())
    }

    fn has_class(&self, rule: &Rule, slot: u8, place: Place) -> bool {
        let class = self.facts.at(place).class as usize;
        rule.pattern.steps[usize::from(slot)].classes.iter().any(|it| it.number() == class)
    }
}
