//! Chooses a match for each root of a graph, from the last to the first.

use super::plan::{Choice, Entry};
use super::request::{Request, Winner};
use super::search::Search;
use crate::backend::Inspect;
use crate::facts::{Def, Facts, HOLE, Place, flag};
use crate::matcher::Demand;
use crate::rule::{Goal, Source};
use crate::safety::{Lowering, Policy};

const MAX_LOOP_ROUNDS: u32 = 8;

impl<P: Policy, const FULL: bool> Search<'_, P, FULL> {
    /// Pushes the best match at a root.
    #[inline(never)]
    pub(super) fn best_at(&mut self, request: Request) -> Option<Winner> {
        self.best_at_root(request)
    }

    #[inline(always)]
    fn best_at_root(&mut self, request: Request) -> Option<Winner> {
        self.root = request.value;
        self.best::<true>(
            self.index.list(Goal::VALUE, self.facts.key(request.value, false)),
            request,
        )
    }
}

impl<const FULL: bool> Search<'_, Lowering, FULL> {
    /// Plans the roots from `first` on, or returns the last that no rule covers. A watched sweep
    /// goes on past such a root.
    pub(super) fn sweep(&mut self, first: Place) -> Result<(), Place> {
        self.plan.clear();
        self.winners_root = None;
        self.plan.reserve(4 * self.facts.scheduled as usize);
        let mut end = self.facts.scheduled;
        for index in (0..=self.facts.outline.marks.len()).rev() {
            let mark = index.checked_sub(1);
            let start = mark.map_or(0, |mark| self.facts.outline.marks[mark].0 as Place);
            for place in (start.max(first)..end).rev() {
                let record = self.facts.at(place);
                if record.is_root() {
                    self.cover(place)?;
                } else if record.flags & (flag::LIVE | flag::SHAREABLE_LEAF | flag::ABSORBED)
                    == flag::LIVE
                {
                    self.facts.release(place);
                }
            }
            mark.into_iter().for_each(|mark| self.plan.push_mark(mark));
            end = start;
        }
        if self.plan.has_moves {
            self.sort_plan();
        }
        Ok(())
    }

    #[inline(always)]
    fn cover(&mut self, root: Place) -> Result<(), Place> {
        let (bottom, request) =
            (self.plan.top, Request::root(root, self.facts.needed_results(root)));
        let best = if FULL { self.best_at(request) } else { self.best_at_root(request) };
        if best.is_none() {
            if !self.has_fallback && self.watch.is_none() {
                self.exempt_from_loops(root)?;
            }
            self.plan.push_fallback(root);
        }
        // Prices depend on exactly which values are needed.
        let is_recounted = self.is_priced() || self.facts.at(root).is(flag::USES_FURTHER);
        match std::mem::replace(&mut self.demand, Demand::Unchanged) {
            Demand::Unchanged if !is_recounted => {}
            Demand::Absorbs if !is_recounted => self.absorb(bottom),
            _ => self.commit(root, bottom),
        }
        Ok(())
    }

    #[cold]
    fn exempt_from_loops(&mut self, root: Place) -> Result<(), Place> {
        if !self.facts.has_loops()
            || (self.facts.at(root).is(flag::IGNORES_LOOPS) && !self.wants_retry)
        {
            return Err(root);
        }
        self.facts.at_mut(root).flags |= flag::IGNORES_LOOPS;
        self.wants_retry = true;
        Ok(())
    }

    /// Plans the whole graph. A node that keeping out of loops leaves uncovered is exempted, and the
    /// sweep repeated. That can leave others uncovered, so after a few rounds loops are ignored.
    pub(super) fn sweep_all(&mut self) -> Result<(), Place> {
        for round in 1.. {
            self.sweep(0)?;
            if !std::mem::take(&mut self.wants_retry) {
                break;
            }
            self.facts.reset_demand();
            if round == MAX_LOOP_ROUNDS {
                self.facts.forget_loops();
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn absorb(&mut self, bottom: usize) {
        for entry in self.plan.entries(self.index, bottom) {
            let Entry::Choice(variant, choice) = entry else { continue };
            variant
                .folded
                .iter()
                .for_each(|&at| self.facts.absorb(choice.slots[usize::from(at as u8)]));
        }
    }

    /// Notes what the match above `bottom` in the plan takes, absorbs and costs.
    #[inline(never)]
    fn commit(&mut self, root: Place, bottom: usize) {
        let (facts, mut cost, mut is_placed) = (&mut *self.facts, 0, false);
        for entry in self.plan.entries(self.index, bottom) {
            let Entry::Choice(variant, choice) = entry else {
                for index in 0..facts.edges(root).len() {
                    facts.used(root, index).into_iter().for_each(|def| facts.take(def));
                }
                continue;
            };
            for &position in &choice.rule.pattern.covered {
                let place = facts.place(choice.slots[usize::from(position as u8)]);
                facts.at_mut(place).flags &= !(flag::PENDING | flag::UNCOVERED);
            }
            variant.values.iter().for_each(|&slot| facts.take(choice.slots[usize::from(slot)]));
            if variant.has_extras {
                cost += commit_extras(facts, self.code, choice);
                is_placed = choice.rule.placing.is_some();
            }
        }
        facts.release(root);
        self.plan.computed_cost += cost;
        if is_placed {
            self.commit_place(bottom);
        }
    }
}

/// Notes the lists and fields that `choice` takes, and returns the cost that it computes.
#[inline(never)]
fn commit_extras(facts: &mut Facts, code: &dyn Inspect, choice: Choice<'_>) -> u64 {
    for source in &choice.rule.value_edges {
        let Source::Edges { position, start, .. } = *source else { continue };
        let node = facts.place(choice.slots[position]);
        for slot in source.fields(facts.at(node).class) {
            take_each(facts, |facts| facts.field(node, slot, start));
        }
    }
    choice.rule.declaration.cost.map_or_else(|| code.cost(facts, &choice).into(), |_| 0)
}

#[inline(always)]
fn take_each(facts: &mut Facts, edges: impl Fn(&Facts) -> &[Def]) {
    for index in 0..edges(facts).len() {
        match edges(facts)[index] {
            HOLE => {}
            def => facts.take(def),
        }
    }
}
