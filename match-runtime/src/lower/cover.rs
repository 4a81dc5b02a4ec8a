//! The result of selection.

use std::fmt;

use super::emit::Emitter;
use super::error::Lowered;
use super::selector::Workspace;
use crate::backend::{Backend, Bindings, IdOf};
use crate::coverage::Coverage;
use crate::facts::Analysis;
use crate::ir::Ir;
use crate::matcher::{Index, Match};
use crate::pool::Loan;
use crate::registry::CompiledFor;
use crate::rule::{Goal, MAX_ROOTS};
use crate::select::{Entry, Plan};

/// The matches that cover a graph, ready to be emitted.
pub struct Cover<'g, B: Backend + ?Sized> {
    pub(super) rules: &'static CompiledFor<B>,
    pub(super) graph: &'g B::Ir,
    pub(super) workspace: Loan<Workspace<IdOf<B>>>,
    pub(super) bindings: Bindings<'g, B>,
}

impl<'g, B: Backend + ?Sized + 'g> Cover<'g, B> {
    /// The matches in the order in which their methods are called: operands before their consumer.
    pub fn matches(&self) -> impl Iterator<Item = Match<'g, B::Ir>> {
        let Workspace { plan, facts, .. } = &*self.workspace;
        matches(plan, &self.rules.index, facts, self.graph).into_iter()
    }

    /// The nodes that go to the backend's fallback, in program order.
    pub fn fallbacks(&self) -> impl Iterator<Item = IdOf<B>> {
        let Workspace { plan, facts, .. } = &*self.workspace;
        plan.entries(&self.rules.index, 0).filter_map(|entry| match entry {
            Entry::Fallback(place) => Some(facts.id(place)),
            _ => None,
        })
    }

    /// The sum of the matches' costs. A fallback costs 1.
    pub fn cost(&self) -> u64 {
        self.workspace.plan.cost(&self.rules.index)
    }

    /// Calls each match's method, and returns the values of the graph's outputs.
    ///
    /// # Errors
    ///
    /// Stops at the first error of a method, or if the backend leaves a needed value out.
    pub fn emit(mut self, backend: &mut B) -> Lowered<B, Vec<B::Value>> {
        let Workspace { plan, facts, .. } = &*self.workspace;
        Emitter::new(self.rules, self.graph, backend, facts).run(plan, &mut self.bindings)
    }
}

/// The matches of `plan`, in the order of their calls.
pub(super) fn matches<'g, I: Ir>(
    plan: &Plan,
    index: &Index,
    facts: &Analysis<I::Id>,
    graph: &'g I,
) -> Vec<Match<'g, I>> {
    let (mut matches, mut first_operand) = (Vec::<Match<'g, I>>::new(), 0);
    for choice in plan.choices(index, 0) {
        let (rule, root) = (choice.rule, facts.id(choice.slots[0]));
        let mut partners = [root; MAX_ROOTS - 1];
        for (id, partner) in
            partners.iter_mut().zip(rule.placing.iter().flat_map(|it| &it.partners))
        {
            *id = facts.id(choice.slots[usize::from(partner.slot)]);
        }
        matches.push(Match { graph, rule, root, partners, swaps: choice.swaps, emitted_at: root });
        if rule.goal == Goal::VALUE {
            let place = facts.id(choice.moment().place());
            matches[first_operand..].iter_mut().for_each(|found| found.emitted_at = place);
            first_operand = matches.len();
        }
    }
    matches
}

impl<'g, B: Backend + ?Sized + 'g> fmt::Debug for Cover<'g, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.matches()).finish()
    }
}

impl Coverage {
    /// Counts the matches of `cover`. Those of another rule set are ignored.
    pub fn record<'g, B: Backend + ?Sized + 'g>(&mut self, cover: &Cover<'g, B>) {
        if self.is_of(cover.rules.rules) {
            cover.workspace.plan.choices(&cover.rules.index, 0).for_each(|it| self.count(it.rule));
        }
    }
}
