//! Covers a whole graph by one strategy, or explains what that does with one node.

use super::account::Account;
use super::cover::Cover;
use super::error::{LowerError, Lowered};
use super::explanation::Explanation;
use super::inspector::Inspector;
use super::search::Watch;
use super::strategy::Strategy;
use super::sweep::{Sweep, is_root};
use super::trail::INPUTS;
use super::workspace::Workspace;
use crate::backend::{Backend, IdOf, Kept};
use crate::ir::Ir;
use crate::pool::{Loan, Pool};
use crate::program::{Def, IrError, Link, Place};

pub(crate) struct Selector<'a, 'g, B: Backend + ?Sized> {
    pub inspector: Inspector<'a, 'g, B>,
    pub pool: &'static Pool<Workspace<IdOf<B>>>,
    pub strategy: Strategy,
}

/// The bindings that a plan's guards kept, or the last node that no rule covers.
type Pass<'g, B> = Result<Vec<Kept<'g, B>>, Place>;

impl<'g, B: Backend + ?Sized + 'g> Selector<'_, 'g, B> {
    pub fn select(&self) -> Lowered<B, Cover<'g, B>> {
        let (mut loan, Inspector { rules, graph, .. }) = (self.analyse()?, self.inspector);
        match self.choose(&mut loan) {
            (_, Ok(kept)) => Ok(Cover { rules, graph, workspace: loan, kept }),
            (strategy, Err(place)) => {
                Err(LowerError::Uncovered(Box::new(self.watch(&mut loan, strategy, place))))
            }
        }
    }

    pub fn explain(&self, id: IdOf<B>) -> Result<Explanation<IdOf<B>>, IrError<IdOf<B>>> {
        let (mut loan, graph) = (self.analyse()?, self.inspector.graph);
        let (workspace, id) = (&mut *loan, graph.resolve(id));
        let (place, _) = workspace.program.locate(graph, id).ok_or(IrError::NotScheduled(id))?;
        let def = workspace.program.def(graph, id).unwrap_or(place);
        if self.inspector.rules.is_rewriting {
            return Ok(self.watch_rewrite(workspace, def));
        }
        let (strategy, _) = self.choose(workspace);
        Ok(self.watch(workspace, strategy, def))
    }

    fn analyse(&self) -> Result<Loan<Workspace<IdOf<B>>>, IrError<IdOf<B>>> {
        let mut loan = self.pool.lend();
        let Workspace { program, tree, recipes, .. } = &mut *loan;
        program.analyse(self.inspector.graph)?;
        program.links.extend([Link::default(); INPUTS]);
        tree.prepare(&self.inspector.rules.rules);
        recipes.forget_passing();
        Ok(loan)
    }

    /// Fills the workspace's plan, and says which strategy made it.
    fn choose(&self, workspace: &mut Workspace<IdOf<B>>) -> (Strategy, Pass<'g, B>) {
        if self.strategy != Strategy::Cheapest {
            return (self.strategy, self.sweep(workspace, self.strategy));
        }
        // Prices only estimate what shared nodes cost, so the greedy cover can be cheaper.
        let greedy = self.sweep(workspace, Strategy::Greedy);
        std::mem::swap(&mut workspace.plan, &mut workspace.rival);
        workspace.program.reset_selection();
        Sweep::new(self.inspector, workspace, Strategy::Cheapest).estimate_prices();
        let cheapest = self.sweep(workspace, Strategy::Cheapest);
        if greedy.is_ok() && (cheapest.is_err() || workspace.rival.cost < workspace.plan.cost) {
            std::mem::swap(&mut workspace.plan, &mut workspace.rival);
            return (Strategy::Greedy, greedy);
        }
        (Strategy::Cheapest, cheapest)
    }

    fn sweep(&self, workspace: &mut Workspace<IdOf<B>>, strategy: Strategy) -> Pass<'g, B> {
        let mut sweep = Sweep::new(self.inspector, workspace, strategy);
        sweep.cover_from(0).map(|()| sweep.kept)
    }

    /// Selects again, noting what each rule does at `def`, and goes on past uncovered nodes.
    #[cold]
    fn watch(
        &self,
        workspace: &mut Workspace<IdOf<B>>,
        strategy: Strategy,
        def: Def,
    ) -> Explanation<IdOf<B>> {
        workspace.program.reset_selection();
        let place = workspace.program.place(def);
        let mut sweep = Sweep::new(self.inspector, workspace, strategy);
        sweep.watch = Some(Watch { def, records: Vec::new() });
        // A watched sweep finds a recipe for every root.
        let _ = sweep.cover_from(place + 1);
        let program = &sweep.workspace.program;
        let (facts, is_root) = (*program.at(place), is_root(program, place));
        if facts.is_live && !facts.is_parameter {
            sweep.derive(place, facts.needed);
        }
        self.account(sweep, def, is_root)
    }

    #[cold]
    fn watch_rewrite(&self, workspace: &mut Workspace<IdOf<B>>, def: Def) -> Explanation<IdOf<B>> {
        let place = workspace.program.place(def);
        let facts = *workspace.program.at(place);
        let mut sweep = Sweep::new(self.inspector, workspace, Strategy::Greedy);
        (sweep.watch, sweep.is_rewrite) = (Some(Watch { def, records: Vec::new() }), true);
        let is_root = facts.is_live && !facts.is_parameter;
        if is_root {
            sweep.derive(place, facts.used_results.max((facts.uses > 0).into()));
        }
        self.account(sweep, def, is_root)
    }

    fn account(&self, sweep: Sweep<'_, 'g, B>, def: Def, is_root: bool) -> Explanation<IdOf<B>> {
        let Sweep { workspace, watch, strategy, is_rewrite, .. } = sweep;
        let Workspace { program, plan, recipes, .. } = &*workspace;
        let Inspector { rules, graph, .. } = self.inspector;
        let records = watch.map(|watch| watch.records).unwrap_or_default();
        let later = plan.matches(recipes, program, graph).collect();
        let account = Account::<B> { rules, graph, program, later, strategy, is_rewrite };
        account.explanation(def, is_root, &records)
    }
}
