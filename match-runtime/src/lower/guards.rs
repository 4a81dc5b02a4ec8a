//! Runs a derivation's guard and cost for the search.

use super::derivation::{Derivation, Forest, Refusal};
use super::search::Search;
use super::trail::{BINDS, NO, YES};
use crate::backend::{Backend, Site, Verdict};

impl<'g, B: Backend + ?Sized + 'g> Search<'_, '_, 'g, B> {
    fn site(&mut self, derivation: &Derivation) -> Site<'_, 'g, B::Ir> {
        let (Forest { ids, defs, .. }, Derivation { rule, swaps, .. }) =
            (&mut *self.forest, *derivation);
        let spots = &ids[derivation.ids as usize..][..rule.pattern.steps.len()];
        defs.clear();
        defs.extend(spots.iter().map(|spot| spot.def));
        defs.push(derivation.consumer.def);
        Site::new(self.scene.inspector.graph, self.scene.program, rule, swaps, defs)
    }

    /// Returns the index of the guard's bindings, if it made any.
    pub fn pass_guard(&mut self, derivation: &Derivation) -> Result<Option<u32>, Refusal> {
        let Derivation { rule, swaps, consumer, ids, .. } = *derivation;
        let spots = [self.forest.ids[ids as usize], consumer];
        if let Some((passed, kept)) = self.scene.recall_guard(rule, swaps, spots) {
            return if passed { Ok(kept) } else { Err(Refusal::Guard) };
        }
        let outcome = self.run_guard(derivation);
        let answer = outcome.map_or(NO, |kept| if kept.is_some() { BINDS } else { YES });
        self.scene.note_guard(rule, swaps, self.forest.ids_of(derivation), consumer, answer);
        outcome
    }

    pub fn run_guard(&mut self, derivation: &Derivation) -> Result<Option<u32>, Refusal> {
        match self.scene.inspector.guard(&self.site(derivation)) {
            Ok(Verdict::Pass) => Ok(None),
            Ok(Verdict::Keep(kept)) => {
                self.bindings.push(Some(kept));
                Ok(Some(self.bindings.len() as u32 - 1))
            }
            Ok(Verdict::Fail) => Err(Refusal::Guard),
            Err(_) => Err(Refusal::Unreadable),
        }
    }

    /// The cost of the derivation's own rule.
    #[inline]
    pub fn cost(&mut self, derivation: &Derivation) -> u32 {
        let computed = || self.scene.inspector.cost(&self.site(derivation));
        derivation.rule.declaration.cost.unwrap_or_else(computed)
    }
}
