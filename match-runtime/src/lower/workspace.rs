//! The buffers of one lowering and what it has learnt, which a rule set keeps for the next.

use super::derivation::Forest;
use super::plan::Plan;
use super::prices::Prices;
use super::recipe::Recipes;
use super::trail::Trail;
use super::tree::Tree;
use crate::pool::Buffers;
use crate::program::{Def, Program};

#[derive(Debug)]
pub(crate) struct Workspace<Id> {
    pub(super) program: Program<Id>,
    pub(super) plan: Plan,
    /// The greedy plan that the cheapest must beat.
    pub(super) rival: Plan,
    pub(super) prices: Prices,
    pub(super) tree: Tree,
    pub(super) recipes: Recipes,
    pub(super) forest: Forest,
    pub(super) trail: Trail,
    /// The window of a recipe that is being written.
    pub(super) window: Vec<Def>,
}

impl<Id: Copy + Eq> Buffers for Workspace<Id> {
    fn new() -> Self {
        Self {
            program: Program::new(),
            plan: Plan::default(),
            rival: Plan::default(),
            prices: Prices::default(),
            tree: Tree::default(),
            recipes: Recipes::default(),
            forest: Forest::default(),
            trail: Trail::new(),
            window: Vec::new(),
        }
    }

    fn trim(&mut self) {
        if self.program.is_oversized() {
            let Self { tree, mut recipes, .. } = std::mem::replace(self, Self::new());
            recipes.free_passing();
            (self.tree, self.recipes) = (tree, recipes);
        }
    }
}
