//! Analyses a graph, and hands it to selection with the backend's guards.

use super::cover::{Cover, matches};
use super::error::{LowerError, Lowered};
use crate::backend::{Backend, Bindings, IdOf, Inspector};
use crate::explain::{Explainer, Explanation};
use crate::facts::{Analysis, IrError, Purpose};
use crate::ir::Ir;
use crate::pool::{Buffers, Loan};
use crate::registry::CompiledFor;
use crate::select::{Plan, Scratch, Selection, Strategy, Watch};

/// The buffers of one selection, which a rule set keeps for the next.
#[derive(Debug)]
pub(crate) struct Workspace<Id> {
    pub facts: Analysis<Id>,
    pub plan: Plan,
    pub scratch: Scratch,
}

impl<Id: Copy + Eq> Buffers for Workspace<Id> {
    fn new() -> Self {
        Self { facts: Analysis::new(), plan: Plan::default(), scratch: Scratch::new() }
    }

    fn is_oversized(&self) -> bool {
        self.facts.is_oversized()
    }
}

pub(crate) struct Selector<'a, 'g, B: Backend + ?Sized> {
    pub rules: &'static CompiledFor<B>,
    pub graph: &'g B::Ir,
    pub backend: &'a B,
    pub strategy: Strategy,
    pub heeds_loops: bool,
    pub workspace: Loan<Workspace<IdOf<B>>>,
    pub bindings: Bindings<'g, B>,
}

impl<'g, B: Backend + ?Sized + 'g> Selector<'_, 'g, B> {
    pub fn select(mut self) -> Lowered<B, Cover<'g, B>> {
        self.analyse(false)?;
        let watch = self.run(|it| it.cover().err().map(|place| it.watch_lowering(place)));
        if let Some(watch) = watch {
            return Err(LowerError::Uncovered(Box::new(self.explanation(&watch, false))));
        }
        let Self { rules, graph, workspace, bindings, .. } = self;
        Ok(Cover { rules, graph, workspace, bindings })
    }

    pub fn explain(mut self, id: IdOf<B>) -> Result<Explanation<IdOf<B>>, IrError<IdOf<B>>> {
        self.analyse(self.rules.is_rewriting)?;
        let (facts, id) = (&self.workspace.facts, self.graph.resolve(id));
        let (place, result) = facts.locate(self.graph, id).ok_or(IrError::NotScheduled(id))?;
        let def = facts.result(place, result).unwrap_or(place);
        let is_rewrite = self.rules.is_rewriting;
        let watch = self.run(|selection| {
            if is_rewrite {
                return selection.watch_rewriting(def);
            }
            if selection.strategy == Strategy::Cheapest || selection.facts.has_loops() {
                selection.cover().ok();
            }
            selection.watch_lowering(def)
        });
        Ok(self.explanation(&watch, is_rewrite))
    }

    fn analyse(&mut self, is_rewriting: bool) -> Result<(), IrError<IdOf<B>>> {
        let (index, heeds_loops) = (Some(&self.rules.index), self.heeds_loops);
        self.workspace.facts.analyse(self.graph, Purpose { index, is_rewriting, heeds_loops })
    }

    #[inline]
    fn run<T>(&mut self, work: impl FnOnce(&mut Selection<'_>) -> T) -> T {
        let Self { rules, graph, backend, strategy, ref mut bindings, .. } = *self;
        let Workspace { facts: Analysis { facts, schedule, .. }, plan, scratch } =
            &mut *self.workspace;
        let code = &mut Inspector { rules, graph, backend, ids: &schedule.order, bindings };
        let (index, has_fallback) = (&rules.index, B::HAS_FALLBACK);
        let mut selection = Selection { index, code, facts, plan, scratch, strategy, has_fallback };
        let result = work(&mut selection);
        self.strategy = selection.strategy;
        result
    }

    #[cold]
    fn explanation(&self, watch: &Watch, is_rewrite: bool) -> Explanation<IdOf<B>> {
        let (Self { rules, graph, strategy, .. }, Workspace { facts, plan, .. }) =
            (self, &*self.workspace);
        let later = matches(plan, &rules.index, facts, *graph);
        Explainer::<B> { rules, graph, facts, later, strategy: *strategy, is_rewrite }
            .explanation(watch)
    }
}
