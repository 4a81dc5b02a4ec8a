//! The buffers of one lowering and what it has learnt, which a rule set keeps for the next.

use std::sync::{Mutex, MutexGuard, PoisonError};

use super::derivation::Forest;
use super::plan::Plan;
use super::prices::Prices;
use super::recipe::Recipes;
use super::trail::Trail;
use super::tree::Tree;
use crate::program::{Def, Program};

/// The buffers of a larger graph are freed, so that one outlier does not hold its memory for good.
const MAX_KEPT_NODES: usize = 1 << 20;

#[derive(Debug)]
pub(super) struct Workspace<Id> {
    pub program: Program<Id>,
    pub plan: Plan,
    /// The greedy plan that the cheapest must beat.
    pub rival: Plan,
    pub prices: Prices,
    pub tree: Tree,
    pub recipes: Recipes,
    pub forest: Forest,
    pub trail: Trail,
    /// The window of a recipe that is being written.
    pub window: Vec<Def>,
}

impl<Id: Copy + Eq> Workspace<Id> {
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
}

/// Holds one workspace for each lowering that has run at the same time as another.
#[derive(Debug)]
pub(crate) struct Pool<Id>(Mutex<Vec<Box<Workspace<Id>>>>);

impl<Id: Copy + Eq> Pool<Id> {
    pub fn new() -> Self {
        Self(Mutex::new(Vec::new()))
    }

    pub(super) fn lend(&'static self) -> Loan<Id> {
        let workspace = self.idle().pop();
        Loan {
            pool: self,
            workspace: Some(workspace.unwrap_or_else(|| Box::new(Workspace::new()))),
        }
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Box<Workspace<Id>>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A workspace that goes back to its pool when dropped.
pub(super) struct Loan<Id: Copy + Eq + 'static> {
    pool: &'static Pool<Id>,
    workspace: Option<Box<Workspace<Id>>>,
}

impl<Id: Copy + Eq> Loan<Id> {
    pub fn get(&self) -> &Workspace<Id> {
        self.workspace.as_ref().expect("only dropping takes it")
    }

    pub fn get_mut(&mut self) -> &mut Workspace<Id> {
        self.workspace.as_mut().expect("only dropping takes it")
    }
}

impl<Id: Copy + Eq> Drop for Loan<Id> {
    fn drop(&mut self) {
        // A guard that panics may leave a search half done.
        let Some(mut workspace) = self.workspace.take().filter(|_| !std::thread::panicking())
        else {
            return;
        };
        if workspace.program.schedule.order.capacity() > MAX_KEPT_NODES {
            let Workspace { tree, mut recipes, .. } = *workspace;
            recipes.free_passing();
            *workspace = Workspace { tree, recipes, ..Workspace::new() };
        }
        self.pool.idle().push(workspace);
    }
}
