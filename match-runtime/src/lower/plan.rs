//! The chosen matches of a graph, in a form that emitting can run straight through.

use crate::program::Place;
use crate::rule::Rule;

/// One call of a rule's method, or of the backend's fallback.
#[derive(Clone, Copy, Debug)]
pub(super) struct Action {
    pub rule: Option<&'static Rule>,
    pub swaps: u64,
    /// Where its positions start in `Plan::ids`.
    pub ids: usize,
    /// The outermost root.
    pub root: Place,
    pub consumer: Place,
    /// How many results it must give.
    pub results: u32,
    pub has_kept: bool,
}

#[derive(Debug)]
pub(super) struct Plan<Id> {
    /// From the last call to the first.
    pub actions: Vec<Action>,
    pub ids: Vec<Id>,
    pub cost: u64,
}

impl<Id> Plan<Id> {
    pub fn new() -> Self {
        Self { actions: Vec::new(), ids: Vec::new(), cost: 0 }
    }

    pub fn clear(&mut self) {
        self.actions.clear();
        self.ids.clear();
        self.cost = 0;
    }
}
