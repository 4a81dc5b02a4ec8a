//! What generated code reads a match through.

use std::fmt;

use super::rest::Rest;
use crate::ir::Ir;
use crate::program::{Def, Further, Program, id_of};
use crate::rule::{MAX_POSITIONS, Rule};

/// The graph did not give a node or a value that the match promised.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct Missing;

/// The table that maps each position, and one more for a consumer, to itself.
pub(crate) static IN_ORDER: [u32; MAX_POSITIONS + 1] = {
    let (mut table, mut index) = ([0; MAX_POSITIONS + 1], 0);
    while index < table.len() {
        table[index] = index as u32;
        index += 1;
    }
    table
};

/// One variant of a rule, matched at one node.
///
/// A position's value is `window[names[position]]`, so that matches of one shape share `names`.
#[doc(hidden)]
pub struct Site<'a, 'g, I: Ir> {
    pub graph: &'g I,
    pub(crate) rule: &'a Rule,
    pub(crate) swaps: u64,
    /// After those of the positions comes that of the consumer.
    pub(crate) names: &'a [u32],
    pub(crate) window: &'a [Def],
    ids: &'a [I::Id],
    further: &'a [Further<I::Id>],
}

impl<'a, 'g, I: Ir> Site<'a, 'g, I> {
    /// A match whose positions hold `defs`.
    #[inline]
    pub(crate) fn new(
        graph: &'g I,
        program: &'a Program<I::Id>,
        rule: &'a Rule,
        swaps: u64,
        defs: &'a [Def],
    ) -> Self {
        let (ids, further) = (&program.schedule.order, &program.further);
        Self { graph, rule, swaps, names: &IN_ORDER, window: defs, ids, further }
    }

    /// A match in a graph that was not analysed. It has no consumer.
    #[inline]
    pub(crate) fn of_ids(graph: &'g I, rule: &'a Rule, swaps: u64, ids: &'a [I::Id]) -> Self {
        Self { graph, rule, swaps, names: &IN_ORDER, window: &IN_ORDER, ids, further: &[] }
    }

    #[inline]
    pub(crate) fn def(&self, position: usize) -> Def {
        self.window[self.names[position] as usize]
    }

    #[inline]
    pub fn id(&self, position: usize) -> I::Id {
        id_of(self.ids, self.further, self.def(position))
    }

    #[inline(always)]
    pub fn node(&self, position: usize) -> Result<I::Node<'g>, Missing> {
        let mut id = self.id(position);
        if self.rule.names_results {
            id = producer(self.graph, id);
        }
        self.graph.node(id).ok_or(Missing)
    }

    #[inline]
    pub fn is_swapped(&self, position: usize) -> bool {
        self.rule.pattern.steps.get(position).is_some_and(|step| self.swaps & step.swap != 0)
    }

    #[inline]
    pub fn consumer(&self) -> Result<I::Id, Missing> {
        Ok(self.id(self.rule.pattern.steps.len()))
    }

    #[inline]
    pub fn consumer_node(&self) -> Result<I::Node<'g>, Missing> {
        self.node(self.rule.pattern.steps.len())
    }

    /// The list that `name..` captured.
    pub fn rest(&self, position: usize) -> Result<Rest<'g, I>, Missing> {
        let (edge, id) = (&self.rule.pattern.steps[position].edge, self.id(position));
        let id = if self.rule.names_results { producer(self.graph, id) } else { id };
        Rest::new(self.graph, id, edge.slot as usize, edge.index as usize)
    }
}

#[cold]
fn producer<I: Ir>(graph: &I, id: I::Id) -> I::Id {
    graph.result_of(id).map_or(id, |(node, _)| node)
}

impl<I: Ir> fmt::Debug for Site<'_, '_, I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} at {:?}", self.rule, self.id(0))
    }
}
