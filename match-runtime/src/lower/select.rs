//! Covers a whole graph.

use super::account::Account;
use super::cover::Cover;
use super::derivation::Derivation;
use super::error::{LowerError, Lowered};
use super::explanation::Explanation;
use super::plan::{Action, Plan};
use super::prices::{Price, UNCOVERED};
use super::search::{Search, Strategy};
use super::workspace::{Pool, Workspace};
use crate::backend::{Backend, IdOf, Kept};
use crate::ir::Ir;
use crate::node::{Effect, Node};
use crate::program::{GraphError, Place};
use crate::registry::CompiledFor;

pub(crate) struct Selector<'a, 'g, B: Backend + ?Sized> {
    pub rules: &'static CompiledFor<B>,
    pub pool: &'static Pool<IdOf<B>>,
    pub strategy: Strategy,
    pub graph: &'g B::Ir,
    pub backend: &'a B,
}

/// The bindings that a plan's guards kept, or the first node that no rule covers.
type Pass<'g, B> = Result<Vec<Kept<'g, B>>, Place>;

impl<'g, B: Backend + ?Sized + 'g> Selector<'_, 'g, B> {
    pub fn select(&self) -> Lowered<B, Cover<'g, B>> {
        let mut workspace = self.pool.take();
        workspace.program.analyse(self.graph)?;
        match self.choose(&mut workspace) {
            (_, Ok(kept)) => {
                Ok(Cover { rules: self.rules, pool: self.pool, graph: self.graph, workspace, kept })
            }
            (strategy, Err(place)) => {
                let id = workspace.program.id(place);
                Err(LowerError::Uncovered(Box::new(self.watch(
                    &mut workspace,
                    strategy,
                    id,
                    place,
                ))))
            }
        }
    }

    pub fn explain(&self, id: IdOf<B>) -> Result<Explanation<IdOf<B>>, GraphError<IdOf<B>>> {
        let mut workspace = Workspace::new();
        workspace.program.analyse(self.graph)?;
        let id = self.graph.resolve(id);
        let (place, _) =
            workspace.program.locate(self.graph, id).ok_or(GraphError::NotScheduled(id))?;
        let (strategy, _) = self.choose(&mut workspace);
        Ok(self.watch(&mut workspace, strategy, id, place))
    }

    /// Fills the workspace's plan, and says which strategy made it.
    fn choose(&self, workspace: &mut Workspace<IdOf<B>>) -> (Strategy, Pass<'g, B>) {
        let (mut search, plan) = self.search(workspace, self.strategy);
        if self.strategy != Strategy::Cheapest {
            return (self.strategy, search.cover_graph(plan));
        }
        search.estimate_prices();
        let cheapest = search.cover_graph(plan);
        // Prices only estimate what shared nodes cost, so the greedy cover can be cheaper.
        let mut greedy_plan = Plan::new();
        search.strategy = Strategy::Greedy;
        search.program.reset_selection();
        let greedy = search.cover_graph(&mut greedy_plan);
        if greedy.is_ok() && (cheapest.is_err() || greedy_plan.cost < plan.cost) {
            *plan = greedy_plan;
            return (Strategy::Greedy, greedy);
        }
        (Strategy::Cheapest, cheapest)
    }

    /// Selects again, noting what each rule does at `id`, and goes on past uncovered nodes.
    #[cold]
    fn watch(
        &self,
        workspace: &mut Workspace<IdOf<B>>,
        strategy: Strategy,
        id: IdOf<B>,
        place: Place,
    ) -> Explanation<IdOf<B>> {
        let (mut search, plan) = self.search(workspace, strategy);
        search.program.reset_selection();
        search.watched = Some((id, Vec::new()));
        plan.clear();
        let mut kept = Vec::new();
        for user in (place + 1..search.program.facts.len() as Place).rev() {
            if search.is_root(user) && !search.cover_node(user, plan, &mut kept) {
                search.fall_back(user, plan);
            }
        }
        let (facts, is_root) = (*search.program.at(place), search.is_root(place));
        if facts.is_live && !facts.is_parameter {
            search.derive_root(place, facts.needed);
        }
        let records = search.watched.take().map(|(_, records)| records).unwrap_or_default();
        let account = Account::<B> {
            rules: self.rules,
            graph: self.graph,
            program: search.program,
            plan,
            strategy,
        };
        account.explanation(id, place, is_root, &records)
    }

    fn search<'w>(
        &'w self,
        workspace: &'w mut Workspace<IdOf<B>>,
        strategy: Strategy,
    ) -> (Search<'w, 'g, B>, &'w mut Plan<IdOf<B>>) {
        let Workspace { program, forest, prices, plan } = workspace;
        let Self { rules, graph, backend, .. } = *self;
        let search = Search {
            rules,
            graph,
            backend,
            program,
            forest,
            prices,
            strategy,
            root: 0,
            kept: Vec::new(),
            watched: None,
        };
        (search, plan)
    }
}

impl<'g, B: Backend + ?Sized + 'g> Search<'_, 'g, B> {
    fn cover_graph(&mut self, plan: &mut Plan<IdOf<B>>) -> Pass<'g, B> {
        plan.clear();
        let mut kept = Vec::new();
        for place in (0..self.program.facts.len() as Place).rev() {
            if self.is_root(place) && !self.cover_node(place, plan, &mut kept) {
                if !B::HAS_FALLBACK {
                    return Err(place);
                }
                self.fall_back(place, plan);
            }
        }
        Ok(kept)
    }

    /// Whether the node must be emitted in its own place, given the matches of all later nodes.
    #[inline]
    fn is_root(&self, place: Place) -> bool {
        let facts = self.program.at(place);
        let has_effect_left = facts.effect != Effect::Pure && !facts.is_absorbed;
        facts.is_live && !facts.is_parameter && (facts.needed > 0 || has_effect_left)
    }

    #[inline]
    fn cover_node(
        &mut self,
        place: Place,
        plan: &mut Plan<IdOf<B>>,
        kept: &mut Vec<Kept<'g, B>>,
    ) -> bool {
        let results = self.program.at(place).needed;
        let Some(derivation) = self.derive_root(place, results) else { return false };
        self.commit(&derivation, results, plan, kept);
        true
    }

    /// Plans the rule and then its operands from last to first, since the plan runs backwards.
    fn commit(
        &mut self,
        derivation: &Derivation,
        results: u32,
        plan: &mut Plan<IdOf<B>>,
        kept: &mut Vec<Kept<'g, B>>,
    ) {
        let Derivation { rule, swaps, consumer, .. } = *derivation;
        // An operand that one match uses twice needs bindings for each use.
        let bindings = derivation.kept.and_then(|index| {
            self.kept[index as usize].take().or_else(|| self.run_guard(derivation).ok().flatten())
        });
        let has_kept = bindings.is_some();
        kept.extend(bindings);
        plan.cost += u64::from(self.cost(derivation));
        plan.actions.push(Action {
            rule: Some(rule),
            swaps,
            ids: plan.ids.len(),
            root: self.root,
            consumer,
            results,
            has_kept,
        });
        plan.ids.extend_from_slice(self.forest.ids_of(derivation));
        if derivation.absorbs_effects {
            for position in &rule.pattern.covered {
                let place = self.forest.standings[derivation.ids as usize + position].place;
                self.program.facts[place as usize].is_absorbed = true;
            }
        }
        for index in (derivation.inputs.0..derivation.inputs.1).rev() {
            match self.forest.inputs[index as usize] {
                (_, Some(operand)) => self.commit(&operand, 0, plan, kept),
                (input, None) => self.need(input.id),
            }
        }
    }

    #[inline]
    fn need(&mut self, id: IdOf<B>) {
        if let Ok((place, result)) = self.locate(id) {
            self.program.need(place, result);
        }
    }

    fn fall_back(&mut self, place: Place, plan: &mut Plan<IdOf<B>>) {
        let (graph, results) = (self.graph, self.program.at(place).needed);
        plan.cost += 1;
        plan.actions.push(Action {
            rule: None,
            swaps: 0,
            ids: 0,
            root: place,
            consumer: place,
            results,
            has_kept: false,
        });
        if let Some(node) = graph.node(self.program.id(place)) {
            node.for_each_edge(&mut |_, id| self.need(graph.resolve(id)));
        }
    }

    /// Prices every node from its inputs' prices: the dynamic programme of the cheapest cover.
    fn estimate_prices(&mut self) {
        self.prices.0.clear();
        for place in 0..self.program.facts.len() as Place {
            let facts = *self.program.at(place);
            let mut price = Price::default();
            if facts.is_live && !facts.is_parameter {
                if facts.effect != Effect::Pure {
                    price.baseline = self.price(place, 0);
                }
                if facts.uses > 0 {
                    price.value = self.price(place, facts.used_results.max(1)) - price.baseline;
                }
            }
            self.prices.0.push(price);
        }
    }

    fn price(&mut self, place: Place, results: u32) -> f64 {
        let taking =
            |search: &Self, input: Place| search.prices.of_taking(input, search.program.at(input));
        match self.derive_root(place, results) {
            Some(derivation) => derivation.price,
            None if B::HAS_FALLBACK => {
                1.0 + self
                    .program
                    .edges(place)
                    .iter()
                    .map(|&input| taking(self, input))
                    .sum::<f64>()
            }
            None => UNCOVERED,
        }
    }
}
