//! Covers a whole graph by one strategy, or watches what that does with one value.

use super::plan::Plan;
use super::request::Request;
use super::search::{Scratch, Search};
use super::strategy::Strategy;
use super::watch::Watch;
use crate::backend::Inspect;
use crate::facts::{Def, Facts, Place};
use crate::matcher::Index;
use crate::rewrite::Order;
use crate::rule::Rule;
use crate::safety::{Lowering, Policy, Rewriting};

pub(crate) struct Selection<'a> {
    pub index: &'a Index,
    pub code: &'a mut dyn Inspect,
    pub facts: &'a mut Facts,
    pub plan: &'a mut Plan,
    pub scratch: &'a mut Scratch,
    pub strategy: Strategy,
    pub has_fallback: bool,
}

impl Selection<'_> {
    /// Fills the plan, or gives the last node that no rule covers. The strategy is then the one that
    /// made the plan.
    pub fn cover(&mut self) -> Result<(), Place> {
        if self.strategy != Strategy::Cheapest {
            return self.search::<_, false>(Lowering).sweep_all();
        }
        // Prices only estimate what shared nodes cost, so the greedy cover can be cheaper.
        self.strategy = Strategy::Greedy;
        let greedy = self.cover();
        std::mem::swap(self.plan, &mut self.scratch.rival);
        self.facts.reset_demand();
        self.strategy = Strategy::Cheapest;
        let mut search = self.search::<_, true>(Lowering);
        search.estimate_prices();
        let cheapest = search.sweep_all();
        if greedy.is_ok()
            && (cheapest.is_err()
                || self.scratch.rival.cost(self.index) < self.plan.cost(self.index))
        {
            std::mem::swap(self.plan, &mut self.scratch.rival);
            self.strategy = Strategy::Greedy;
            return greedy;
        }
        cheapest
    }

    /// Selects as far as `def`, and leaves the later matches in the plan. If the strategy is
    /// `Cheapest` or loops count, the graph must have been covered before.
    pub fn watch_lowering(&mut self, def: Def) -> Watch {
        self.facts.reset_demand();
        let (place, mut watch) = (self.facts.place(def), Watch::new(def));
        let mut search = Search { watch: Some(&mut watch), ..self.search::<_, true>(Lowering) };
        search.sweep(place + 1).ok();
        let (record, later) = (*search.facts.at(place), search.plan.top);
        if record.needs_rule() {
            search.best_at(Request::root(place, search.facts.needed_results(place)));
        }
        self.plan.top = later;
        Watch { is_root: record.is_root(), ..watch }
    }

    /// Finds the rewrite that would fire at `def` in the graph as it stands.
    pub fn watch_rewriting(&mut self, def: Def) -> Watch {
        self.strategy = Strategy::Greedy;
        let (place, order) = (self.facts.place(def), Order::new(self.facts.scheduled));
        let mut watch = Watch { is_root: self.facts.at(place).is_live_node(), ..Watch::new(def) };
        self.plan.clear();
        if watch.is_root {
            let request = Request::root(place, self.facts.live_results(place));
            let search = self.search::<_, true>(Rewriting(&order));
            let best = Search { watch: Some(&mut watch), ..search }.best_at(request);
            watch.preempted = best.and_then(|best| self.first_rewrite_within(best.rule, &order));
        }
        self.plan.clear();
        watch
    }

    /// The first inner node of the match in the plan that is rewritten before `rule` has its turn.
    fn first_rewrite_within(
        &mut self,
        rule: &Rule,
        order: &Order,
    ) -> Option<(Place, &'static Rule)> {
        let slots = self.plan.choices(self.index, 0).next()?.slots;
        let inner = rule.pattern.tests.iter().skip(1);
        let mut inner =
            Vec::from_iter(inner.map(|it| self.facts.place(slots[usize::from(it.slot)])));
        inner.sort_unstable();
        inner.into_iter().find_map(|place| {
            self.plan.clear();
            let request = Request::root(place, self.facts.live_results(place));
            let first = self.search::<_, true>(Rewriting(order)).best_at(request)?.rule;
            (first.phase() <= rule.phase()).then_some((place, first))
        })
    }

    fn search<P: Policy, const FULL: bool>(&mut self, policy: P) -> Search<'_, P, FULL> {
        let Self { strategy, has_fallback, .. } = *self;
        let buffers = (&mut *self.facts, &mut *self.plan, &mut *self.scratch);
        Search { has_fallback, ..Search::new((self.index, self.code), buffers, policy, strategy) }
    }
}
