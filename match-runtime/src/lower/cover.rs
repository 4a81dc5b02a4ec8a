//! The result of selection.

use std::fmt;

use super::emit::Emitter;
use super::error::Lowered;
use super::workspace::{Pool, Workspace};
use crate::backend::{Backend, IdOf, Kept};
use crate::matcher::Match;
use crate::registry::CompiledFor;
use crate::rule::Rule;

/// The matches that cover a graph, ready to be emitted.
pub struct Cover<'g, B: Backend + ?Sized> {
    pub(super) rules: &'static CompiledFor<B>,
    pub(super) pool: &'static Pool<IdOf<B>>,
    pub(super) graph: &'g B::Ir,
    pub(super) workspace: Workspace<IdOf<B>>,
    /// The bindings of guards, with those of the first call last.
    pub(super) kept: Vec<Kept<'g, B>>,
}

impl<'g, B: Backend + ?Sized + 'g> Cover<'g, B> {
    /// The matches in the order in which their methods are called: operands before their consumer.
    pub fn matches(&self) -> impl Iterator<Item = Match<'g, B::Ir>> {
        let Workspace { plan, program, .. } = &self.workspace;
        plan.actions.iter().rev().filter_map(|action| {
            let (rule, emitted_at) = (action.rule?, program.id(action.root));
            Some(Match {
                graph: self.graph,
                rule,
                root: plan.ids[action.ids],
                swaps: action.swaps,
                emitted_at,
            })
        })
    }

    /// The nodes that go to the backend's fallback, in program order.
    pub fn fallbacks(&self) -> impl Iterator<Item = IdOf<B>> {
        let Workspace { plan, program, .. } = &self.workspace;
        let actions = plan.actions.iter().rev().filter(|action| action.rule.is_none());
        actions.map(|action| program.id(action.root))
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
        let Workspace { plan, program, .. } = &self.workspace;
        Emitter::new(self.rules, self.graph, backend, program).run(plan, &mut self.kept)
    }
}

impl<B: Backend + ?Sized> Drop for Cover<'_, B> {
    fn drop(&mut self) {
        self.pool.give_back(std::mem::replace(&mut self.workspace, Workspace::new()));
    }
}

impl<'g, B: Backend + ?Sized + 'g> fmt::Debug for Cover<'g, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.matches()).finish()
    }
}

/// How often each rule of a set fired, over any number of graphs. It prints as a report.
#[derive(Clone, Debug)]
pub struct Coverage {
    rules: &'static [Rule],
    counts: Vec<u64>,
}

impl Coverage {
    pub(crate) fn new(rules: &'static [Rule]) -> Self {
        Self { rules, counts: vec![0; rules.len()] }
    }

    /// Counts the matches of `cover`. Those of another rule set are ignored.
    pub fn record<'g, B: Backend + ?Sized + 'g>(&mut self, cover: &Cover<'g, B>) {
        if std::ptr::eq(self.rules, cover.rules.rules.as_slice()) {
            cover.matches().for_each(|found| self.counts[found.rule().index()] += 1);
        }
    }

    /// Each rule with the number of times that it fired.
    pub fn counts(&self) -> impl Iterator<Item = (&'static Rule, u64)> {
        self.rules.iter().zip(self.counts.iter().copied())
    }

    /// The rules that never fired.
    pub fn never_fired(&self) -> impl Iterator<Item = &'static Rule> {
        self.counts().filter(|&(_, count)| count == 0).map(|(rule, _)| rule)
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut counts: Vec<_> = self.counts().collect();
        counts.sort_by_key(|&(rule, count)| (std::cmp::Reverse(count), rule.rank));
        for (rule, count) in counts {
            match count {
                0 => writeln!(f, "{:>10}  {rule}", "never")?,
                _ => writeln!(f, "{count:>10}  {rule}")?,
            }
        }
        write!(
            f,
            "{} of {} rules fired",
            self.rules.len() - self.never_fired().count(),
            self.rules.len()
        )
    }
}
