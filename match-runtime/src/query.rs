//! Matching alone: the variants of the rules that match at a node and whose guards pass.

use std::cell::Cell;
use std::ops::ControlFlow;

use crate::backend::{Backend, IdOf, Kept, Site, Verdict};
use crate::matcher::{Candidate, Decision, FitMemo, Match, Variants};
use crate::registry::CompiledFor;
use crate::rule::{Goal, MAX_POSITIONS, Rule};

thread_local! {
    static MEMO: Cell<FitMemo> = Cell::default();
}

/// The thread's memo, which goes back on drop, so that a warm query allocates nothing.
struct LentMemo(FitMemo);

impl LentMemo {
    #[inline]
    fn new(is_needed: bool) -> Self {
        Self(is_needed.then(|| MEMO.try_with(Cell::take).ok()).flatten().unwrap_or_default())
    }
}

impl Drop for LentMemo {
    #[inline]
    fn drop(&mut self) {
        if self.0.capacity() > 0 {
            MEMO.try_with(|memo| memo.swap(Cell::from_mut(&mut self.0))).ok();
        }
    }
}

pub(crate) struct Query<'a, 'g, B: Backend + ?Sized> {
    pub rules: &'static CompiledFor<B>,
    pub graph: &'g B::Ir,
    pub backend: &'a B,
}

impl<'g, B: Backend + ?Sized + 'g> Query<'_, 'g, B> {
    #[inline(always)]
    pub fn best(&self, root: IdOf<B>) -> Option<Match<'g, B::Ir>> {
        let (rule, swaps) = match self.rules.automaton.decide(self.graph, root) {
            Decision::Winner(winner) => (&self.rules.rules[winner.rule()], winner.swaps()),
            Decision::NoMatch => return None,
            Decision::Open(candidates) => Self { ..*self }.first_of(candidates, root)?,
        };
        Some(self.found(rule, root, swaps))
    }

    #[inline(never)]
    fn first_of(
        self,
        mut candidates: impl Iterator<Item = Candidate>,
        root: IdOf<B>,
    ) -> Option<(&'static Rule, u64)> {
        candidates.find_map(|candidate| {
            let rule = &self.rules.rules[candidate.rule()];
            let swaps = candidate.proven().filter(|_| rule.guard().is_none()).or_else(|| {
                self.each_variant(rule, root, |_| true, |site, _| ControlFlow::Break(site.swaps))
            });
            Some((rule, swaps?))
        })
    }

    pub fn all(&self, root: IdOf<B>) -> Vec<Match<'g, B::Ir>> {
        let mut matches = Vec::new();
        for rule in self.candidates(root) {
            self.each_variant::<()>(
                rule,
                root,
                |_| true,
                |site, _| {
                    matches.push(self.found(rule, root, site.swaps));
                    ControlFlow::Continue(())
                },
            );
        }
        matches
    }

    /// The rules for nodes that may match at `root`, conversions aside.
    #[inline]
    pub fn candidates(&self, root: IdOf<B>) -> impl Iterator<Item = &'static Rule> + 'static {
        let rules = self.rules;
        let candidates = rules.automaton.candidates(self.graph, Goal::VALUE, root);
        candidates
            .map(|candidate| &rules.rules[candidate.rule()])
            .filter(|rule| !rule.is_conversion())
    }

    /// Calls `visit` with each variant that `admits` accepts and whose guard then passes.
    pub fn each_variant<T>(
        &self,
        rule: &Rule,
        root: IdOf<B>,
        mut admits: impl FnMut(&Site<'_, 'g, B::Ir>) -> bool,
        mut visit: impl FnMut(&Site<'_, 'g, B::Ir>, Option<Kept<'g, B>>) -> ControlFlow<T>,
    ) -> Option<T> {
        // Filling room for the largest pattern would cost as much as matching a usual one.
        let (mut few, mut many) = ([root; 8], None);
        let ids = match few.get_mut(..rule.pattern.steps.len()) {
            Some(ids) => ids,
            None => &mut many.insert([root; MAX_POSITIONS])[..rule.pattern.steps.len()],
        };
        let (attempt, mut variants) = (self.rules.attempt::<B>(rule, self.graph), Variants::new());
        let mut memo = LentMemo::new(rule.pattern.is_wide());
        while variants.advance(&attempt, ids, &mut memo.0) {
            let site = Site::of_ids(self.graph, rule, variants.swaps, ids);
            if !admits(&site) {
                continue;
            }
            let kept = match self.rules.body::<B>(rule).guard(self.backend, &site, []) {
                Ok(Verdict::Pass) => None,
                Ok(Verdict::Keep(kept)) => Some(kept),
                Ok(Verdict::Fail) | Err(_) => continue,
            };
            if let ControlFlow::Break(found) = visit(&site, kept) {
                return Some(found);
            }
        }
        None
    }

    #[inline]
    fn found(&self, rule: &'static Rule, root: IdOf<B>, swaps: u64) -> Match<'g, B::Ir> {
        Match { graph: self.graph, rule, root, swaps, emitted_at: root }
    }
}
