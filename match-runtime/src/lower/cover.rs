//! The result of selection.

use std::fmt;

use super::emit::Emitter;
use super::error::Lowered;
use super::workspace::Workspace;
use crate::backend::{Backend, IdOf, Kept};
use crate::coverage::Coverage;
use crate::matcher::Match;
use crate::pool::Loan;
use crate::registry::CompiledFor;

/// The matches that cover a graph, ready to be emitted.
pub struct Cover<'g, B: Backend + ?Sized> {
    pub(super) rules: &'static CompiledFor<B>,

    pub(super) graph: &'g B::Ir,
    pub(super) workspace: Loan<Workspace<IdOf<B>>>,
    /// The bindings of guards, with those of the first call last.
    pub(super) kept: Vec<Kept<'g, B>>,
}

impl<'g, B: Backend + ?Sized + 'g> Cover<'g, B> {
    /// The matches in the order in which their methods are called: operands before their consumer.
    pub fn matches(&self) -> impl Iterator<Item = Match<'g, B::Ir>> {
        let Workspace { plan, program, recipes, .. } = &*self.workspace;
        plan.matches(recipes, program, self.graph)
    }

    /// The nodes that go to the backend's fallback, in program order.
    pub fn fallbacks(&self) -> impl Iterator<Item = IdOf<B>> {
        let Workspace { plan, program, recipes, .. } = &*self.workspace;
        let steps =
            plan.steps.iter().rev().filter(|step| recipes.get(step.recipe).1.calls.is_empty());
        steps.map(|step| program.id(step.root))
    }

    /// The sum of the matches' costs. A fallback costs 1.
    pub fn cost(&self) -> u64 {
        self.workspace.plan.cost
    }

    /// Calls each match's method, and returns the values of the graph's outputs.
    ///
    /// # Errors
    ///
    /// Stops at the first error of a method, or if the backend leaves a needed value out.
    pub fn emit(mut self, backend: &mut B) -> Lowered<B, Vec<B::Value>> {
        let Workspace { plan, program, recipes, .. } = &*self.workspace;
        Emitter::new(self.rules, self.graph, backend, program).run(plan, recipes, &mut self.kept)
    }
}

impl<'g, B: Backend + ?Sized + 'g> fmt::Debug for Cover<'g, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.matches()).finish()
    }
}

impl Coverage {
    /// Counts the matches of `cover`. Those of another rule set are ignored.
    pub fn record<'g, B: Backend + ?Sized + 'g>(&mut self, cover: &Cover<'g, B>) {
        if self.is_of(&cover.rules.rules) {
            cover.matches().for_each(|found| self.count(found.rule()));
        }
    }
}
