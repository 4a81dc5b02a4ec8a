//! The buffers of one lowering, which a rule set keeps warm for the next.

use std::sync::{Mutex, MutexGuard, PoisonError};

use super::derivation::Forest;
use super::plan::Plan;
use super::prices::Prices;
use crate::program::Program;

/// The buffers of a larger graph are freed, so that one outlier does not hold its memory for good.
const MAX_KEPT_NODES: usize = 1 << 20;

#[derive(Debug)]
pub(super) struct Workspace<Id> {
    pub program: Program<Id>,
    pub forest: Forest<Id>,
    pub prices: Prices,
    pub plan: Plan<Id>,
}

/// Holds one workspace for each lowering that has run at the same time as another.
#[derive(Debug)]
pub(crate) struct Pool<Id>(Mutex<Vec<Workspace<Id>>>);

impl<Id: Copy + Eq> Pool<Id> {
    pub fn new() -> Self {
        Self(Mutex::new(Vec::new()))
    }

    pub(super) fn take(&self) -> Workspace<Id> {
        self.idle().pop().unwrap_or_else(Workspace::new)
    }

    pub(super) fn give_back(&self, workspace: Workspace<Id>) {
        if workspace.program.facts.capacity() <= MAX_KEPT_NODES {
            self.idle().push(workspace);
        }
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Workspace<Id>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<Id: Copy + Eq> Workspace<Id> {
    pub fn new() -> Self {
        Self {
            program: Program::new(),
            forest: Forest::new(),
            prices: Prices::default(),
            plan: Plan::new(),
        }
    }
}
