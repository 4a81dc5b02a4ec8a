//! Matching alone: the variants of the rules that match at a node and whose guards pass.

use std::ops::ControlFlow;

use crate::backend::{Backend, IdOf, Kept, Site, Verdict};
use crate::matcher::{FitMemo, Match, Variants};
use crate::registry::CompiledFor;
use crate::rule::{Goal, MAX_POSITIONS, Rule};

pub(crate) struct Query<'a, 'g, B: Backend + ?Sized> {
    pub rules: &'static CompiledFor<B>,
    pub graph: &'g B::Ir,
    pub backend: &'a B,
}

impl<'g, B: Backend + ?Sized + 'g> Query<'_, 'g, B> {
    #[inline]
    pub fn best(&self, root: IdOf<B>) -> Option<Match<'g, B::Ir>> {
        self.rules.automaton.candidates(self.graph, Goal::VALUE, root).find_map(|candidate| {
            let rule = &self.rules.rules[candidate.rule()];
            let swaps = match candidate.proven() {
                _ if rule.is_conversion() => return None,
                Some(swaps) if rule.guard().is_none() => swaps,
                _ => self.first_variant(rule, root)?,
            };
            Some(self.found(rule, root, swaps))
        })
    }

    #[inline(never)]
    fn first_variant(&self, rule: &Rule, root: IdOf<B>) -> Option<u64> {
        self.each_variant(rule, root, |_| true, |site, _| ControlFlow::Break(site.swaps))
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
    pub fn candidates(&self, root: IdOf<B>) -> impl Iterator<Item = &'static Rule> {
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
        let mut ids = [root; MAX_POSITIONS];
        let (attempt, mut variants) = (self.rules.attempt::<B>(rule, self.graph), Variants::new());
        let mut memo = FitMemo::default();
        while variants.advance(&attempt, &mut ids, &mut memo) {
            let ids = &ids[..rule.pattern.steps.len()];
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
