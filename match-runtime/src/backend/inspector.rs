//! Runs the user's code that selection depends on.
//!
//! Selection sees it through a trait object, so it is compiled once and not for each backend.

use super::{Backend, Bindings, IdOf, Missing, Site};
use crate::facts::{Def, Facts};
use crate::ir::Ir;
use crate::node::{Node, same_data};
use crate::registry::CompiledFor;
use crate::rule::Rule;
use crate::select::Choice;

pub(crate) trait Inspect {
    fn has_mirror(&self, node: Def) -> bool;

    fn is_same(&self, first: Def, second: Def) -> bool;

    fn has_same_data(&self, first: Def, second: Def) -> bool;

    /// Tests the field patterns of the position at `address`.
    fn fields(&self, rule: &Rule, address: usize, node: Def, is_swapped: bool) -> bool;

    /// If the guard passes, gives the number of its bindings.
    fn guard(&mut self, facts: &Facts, choice: &Choice<'_>) -> Result<Option<u32>, Missing>;

    /// The cost of a rule that computes it.
    fn cost(&self, facts: &Facts, choice: &Choice<'_>) -> u32;
}

pub(crate) struct Inspector<'a, 'g, B: Backend + ?Sized> {
    pub rules: &'static CompiledFor<B>,
    pub graph: &'g B::Ir,
    pub backend: &'a B,
    pub ids: &'a [IdOf<B>],
    pub bindings: &'a mut Bindings<'g, B>,
}

impl<'g, B: Backend + ?Sized + 'g> Inspect for Inspector<'_, 'g, B> {
    fn has_mirror(&self, node: Def) -> bool {
        self.graph.node(self.ids[node as usize]).is_some_and(|node| node.has_mirror())
    }

    fn is_same(&self, first: Def, second: Def) -> bool {
        self.graph.is_same(self.ids[first as usize], self.ids[second as usize])
    }

    fn has_same_data(&self, first: Def, second: Def) -> bool {
        let [first, second] = [first, second].map(|def| self.graph.node(self.ids[def as usize]));
        first.zip(second).is_some_and(|(first, second)| same_data(&first, &second))
    }

    fn fields(&self, rule: &Rule, address: usize, node: Def, is_swapped: bool) -> bool {
        let id = self.ids[node as usize];
        self.rules.body::<B>(rule).fields(self.graph, address, id, is_swapped)
    }

    fn guard(&mut self, facts: &Facts, choice: &Choice<'_>) -> Result<Option<u32>, Missing> {
        let site = Site::new(self.graph, facts, self.ids, *choice);
        self.bindings.guard(self.rules.body::<B>(choice.rule), self.backend, &site)
    }

    fn cost(&self, facts: &Facts, choice: &Choice<'_>) -> u32 {
        let site = Site::new(self.graph, facts, self.ids, *choice);
        self.rules.body::<B>(choice.rule).cost(self.backend, &site).unwrap_or(u32::MAX)
    }
}
