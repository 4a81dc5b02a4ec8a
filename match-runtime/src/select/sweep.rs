//! Chooses a match for each root of a graph, from the last to the first.

use super::search::{Request, Search, Winner};
use crate::facts::{HOLE, Place, flag};
use crate::rule::{Goal, Source};
use crate::safety::{Lowering, Policy};

impl<P: Policy, const FULL: bool> Search<'_, P, FULL> {
    /// Pushes the best match at a root.
    #[inline(never)]
    pub(super) fn best_at(&mut self, request: &Request) -> Option<Winner> {
        self.start(request.value);
        self.best::<true>(request)
    }
}

impl<const FULL: bool> Search<'_, Lowering, FULL> {
    /// Plans the roots from `first` on, or returns the last that no rule covers. A watched sweep
    /// goes on past such a root.
    pub(super) fn sweep(&mut self, first: Place) -> Result<(), Place> {
        self.plan.clear();
        self.plan.reserve(4 * self.facts.scheduled as usize);
        let mut end = self.facts.scheduled;
        for index in (0..=self.facts.outline.marks.len()).rev() {
            let mark = index.checked_sub(1);
            let start = mark.map_or(0, |mark| self.facts.outline.marks[mark].0 as Place);
            for place in (start.max(first)..end).rev() {
                if self.facts.at(place).is_root() {
                    self.cover(place)?;
                }
            }
            mark.into_iter().for_each(|mark| self.plan.push_mark(mark));
            end = start;
        }
        Ok(())
    }

    #[inline(always)]
    fn cover(&mut self, root: Place) -> Result<(), Place> {
        let (bottom, request) =
            (self.plan.top, Request::root(root, self.facts.needed_results(root)));
        let best = if FULL {
            self.best_at(&request)
        } else {
            self.start(root);
            self.best::<true>(&request)
        };
        match best {
            Some(_) => self.commit(bottom),
            None if self.has_fallback || self.watch.is_some() => self.fall_back(root),
            None => return Err(root),
        }
        Ok(())
    }

    /// Notes what the match above `bottom` in the plan takes, absorbs and costs.
    #[inline(always)]
    fn commit(&mut self, bottom: usize) {
        let (facts, mut cost) = (&mut *self.facts, 0);
        for choice in self.plan.choices(self.index, bottom) {
            let (rule, slots) = (choice.rule, choice.slots);
            for &position in &rule.pattern.covered {
                let place = facts.place(slots[position]);
                facts.at_mut(place).flags &= !flag::PENDING;
            }
            for need in rule.needs.iter().filter(|need| need.goal == Goal::VALUE) {
                let (node, start) = match need.source {
                    Source::One(position) => {
                        facts.need(slots[position]);
                        continue;
                    }
                    Source::Edges { position, start, .. } => (facts.place(slots[position]), start),
                };
                for slot in need.source.fields(facts.at(node).class) {
                    for index in start as usize..facts.field(node, slot).len() {
                        match facts.field(node, slot)[index] {
                            HOLE => {}
                            def => facts.need(def),
                        }
                    }
                }
            }
            cost += u64::from(choice.cost(facts, self.code));
        }
        self.plan.cost += cost;
    }

    #[inline(never)]
    fn fall_back(&mut self, root: Place) {
        for index in 0..self.facts.edges(root).len() {
            match self.facts.edges(root)[index] {
                HOLE => {}
                def => self.facts.need(def),
            }
        }
        self.plan.push_fallback(root);
        self.plan.cost += 1;
    }
}
