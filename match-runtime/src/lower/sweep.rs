//! Chooses a recipe for each root of a graph, from the last to the first.

use std::cell::{Cell, RefCell};

use super::derivation::Derivation;
use super::inspector::Inspector;
use super::plan::Step;
use super::prices::{Price, UNCOVERED};
use super::recipe::{Book, Duty, RecipeId};
use super::scene::Scene;
use super::search::{Search, Watch};
use super::strategy::Strategy;
use super::tree::Gap;
use super::workspace::Workspace;
use crate::backend::{Backend, IdOf, Kept, Site};
use crate::node::Effect;
use crate::program::{Def, Place, Program};

pub(super) struct Sweep<'a, 'g, B: Backend + ?Sized> {
    pub inspector: Inspector<'a, 'g, B>,
    pub workspace: &'a mut Workspace<IdOf<B>>,
    pub strategy: Strategy,
    /// What to explain. The tree is then left out, since it knows no reasons.
    pub watch: Option<Watch>,
    pub is_rewrite: bool,
    /// The bindings of the guards that have passed at the current root.
    bindings: Vec<Option<Kept<'g, B>>>,
    /// Those of the chosen matches, with the first call's last.
    pub kept: Vec<Kept<'g, B>>,
}

impl<'a, 'g, B: Backend + ?Sized + 'g> Sweep<'a, 'g, B> {
    pub fn new(
        inspector: Inspector<'a, 'g, B>,
        workspace: &'a mut Workspace<IdOf<B>>,
        strategy: Strategy,
    ) -> Self {
        workspace.plan.clear();
        Self {
            inspector,
            workspace,
            strategy,
            watch: None,
            is_rewrite: false,
            bindings: Vec::new(),
            kept: Vec::new(),
        }
    }

    /// Covers the roots from `first` on, or returns the last that it cannot.
    pub fn cover_from(&mut self, first: Place) -> Result<(), Place> {
        let uses_tree = self.strategy != Strategy::Cheapest && self.watch.is_none();
        let folds = self.strategy != Strategy::SingleNode;
        for place in (first..self.workspace.program.facts.len() as Place).rev() {
            if !is_root(&self.workspace.program, place) {
                continue;
            }
            let Workspace { program, tree, plan, .. } = &mut *self.workspace;
            if !self.bindings.is_empty() {
                self.bindings.clear();
            }
            let walked = (uses_tree && program.at(place).needed <= 1).then(|| {
                let window = plan.next_window();
                tree.walk(&self.inspector, program, (place, folds), window, &mut self.bindings)
            });
            let recipe = match walked {
                Some(Ok(recipe)) => recipe,
                unknown => self.find_recipe(place, unknown.and_then(Result::err)).ok_or(place)?,
            };
            self.follow(place, recipe);
        }
        Ok(())
    }

    /// Searches, and lets the tree learn the result if it has a gap for it.
    #[inline(never)]
    fn find_recipe(&mut self, root: Place, gap: Option<Gap>) -> Option<RecipeId> {
        let Workspace { program, tree, plan, trail, forest, prices, recipes, window, .. } =
            &mut *self.workspace;
        trail.restart();
        if let Some(gap) = gap {
            *trail.window = *plan.next_window();
            tree.recall(gap, trail);
        }
        let recalled = trail.answers.len();
        let scene = Scene {
            inspector: self.inspector,
            program,
            root,
            trail: RefCell::new(trail),
            is_recording: Cell::new(gap.is_some() && !tree.is_full()),
            folds: self.strategy != Strategy::SingleNode,
        };
        let (strategy, bindings, watch) = (self.strategy, &mut self.bindings, &mut self.watch);
        let mut search = Search {
            scene: &scene,
            forest,
            prices,
            strategy,
            is_rewrite: false,
            bindings,
            watch,
            conversions: 0,
        };
        match search.derive_root(program.at(root).needed) {
            Some(derivation) => search.list_calls(derivation),
            None if B::HAS_FALLBACK || search.watch.is_some() => {}
            None => return None,
        }
        let gap = gap.filter(|_| scene.is_recording.get());
        let recipe = recipes.add(gap.is_some(), |book| search.transcribe(book, window));
        if let Some(gap) = gap {
            let rules = self.inspector.rules;
            tree.learn((gap, recalled), trail, &rules.rules, rules.sights.count(), recipe);
        }
        plan.set_next_window(window);
        Some(recipe)
    }

    /// Adds a step to the plan, and notes what it needs and absorbs.
    #[inline]
    fn follow(&mut self, root: Place, id: RecipeId) {
        let Workspace { program, plan, recipes, .. } = &mut *self.workspace;
        let (book, recipe) = recipes.get(id);
        let results = program.at(root).needed;
        plan.steps.push(Step { root, recipe: id, results, window: plan.filled });
        let window = &plan.windows[plan.filled..];
        recipe.needs.iter().for_each(|&name| program.need(window[name as usize]));
        plan.cost += recipe.cost;
        plan.filled += recipe.window as usize;
        if recipe.duties.is_empty() {
            return;
        }
        for &duty in &book.duties[recipe.duties.start as usize..recipe.duties.end as usize] {
            match duty {
                Duty::Keep(index) => self.kept.extend(self.bindings[index as usize].take()),
                Duty::Need(name) => program.need(window[name as usize]),
                Duty::Absorb(name) => {
                    let place = program.place(window[name as usize]);
                    program.facts[place as usize].is_absorbed = true;
                }
                Duty::NeedField { node, slot, start } => {
                    program.need_links(program.field_range(window[node as usize], slot, start));
                }
                Duty::NeedAllInputs => program.need_links(program.at(root).link_range()),
                Duty::Charge(call) => {
                    plan.cost += u64::from(charge(&self.inspector, program, book, call, window));
                }
            }
        }
    }

    /// The best derivation at `root`, which is not chosen.
    pub fn derive(&mut self, root: Place, results: u32) -> Option<Derivation> {
        let Workspace { program, trail, forest, prices, .. } = &mut *self.workspace;
        trail.restart();
        self.bindings.clear();
        let (trail, is_recording) = (RefCell::new(trail), Cell::new(false));
        let scene =
            Scene { inspector: self.inspector, program, root, trail, is_recording, folds: true };
        let (strategy, bindings, watch) = (self.strategy, &mut self.bindings, &mut self.watch);
        let is_rewrite = self.is_rewrite;
        Search {
            scene: &scene,
            forest,
            prices,
            strategy,
            is_rewrite,
            bindings,
            watch,
            conversions: 0,
        }
        .derive_root(results)
    }

    /// Prices every node from its inputs' prices: the dynamic programme of the cheapest cover.
    pub fn estimate_prices(&mut self) {
        self.workspace.prices.0.clear();
        for place in 0..self.workspace.program.facts.len() as Place {
            let facts = *self.workspace.program.at(place);
            let mut price = Price::default();
            if facts.is_live && !facts.is_parameter {
                if facts.effect != Effect::Pure || facts.owns_regions {
                    price.baseline = self.price(place, 0);
                }
                if facts.uses > 0 {
                    price.value = self.price(place, facts.used_results.max(1)) - price.baseline;
                }
            }
            self.workspace.prices.0.push(price);
        }
    }

    fn price(&mut self, place: Place, results: u32) -> f64 {
        match self.derive(place, results) {
            Some(derivation) => derivation.price,
            None if B::HAS_FALLBACK => {
                let Workspace { program, prices, .. } = &*self.workspace;
                let taking = |input| prices.of_taking(input, program.at(input));
                1.0 + program.inputs(place).map(taking).sum::<f64>()
            }
            None => UNCOVERED,
        }
    }
}

/// Whether the node must be emitted in its own place, given the matches of all later nodes.
#[inline]
pub(super) fn is_root<Id: Copy + Eq>(program: &Program<Id>, place: Place) -> bool {
    let facts = program.at(place);
    let has_effect_left = (facts.effect != Effect::Pure) & !facts.is_absorbed;
    facts.is_live
        & !facts.is_parameter
        & ((facts.needed > 0) | has_effect_left | facts.owns_regions)
}

fn charge<'g, B: Backend + ?Sized + 'g>(
    inspector: &Inspector<'_, 'g, B>,
    program: &Program<IdOf<B>>,
    book: &Book,
    call: u32,
    window: &[Def],
) -> u32 {
    let call = &book.calls[call as usize];
    let mut site = Site::new(inspector.graph, program, call.rule, call.swaps, window);
    site.names = book.names_of(call);
    inspector.cost(&site)
}
