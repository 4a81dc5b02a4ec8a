//! The graph as the matcher reads it: through its facts, or directly where there are none.

use crate::backend::Inspect;
use crate::facts::{Def, Facts, HOLE, Record};
use crate::ir::Ir;
use crate::node::{Node, holes, same_data, with_holes};
use crate::rule::{Edge, Rule};

pub(crate) trait Subject: Copy {
    type Value: Copy + Eq;

    /// A number that no other node has.
    fn number(&self, node: Self::Value) -> usize;

    /// The number of the node's class, or 0, and its first two edges, or else itself.
    fn outline(&self, value: Self::Value) -> (u32, [Self::Value; 2]);

    fn has_mirror(&self, node: Self::Value) -> bool;

    fn is_same(&self, first: Self::Value, second: Self::Value) -> bool;

    fn has_same_data(&self, first: Self::Value, second: Self::Value) -> bool;

    /// Tests the field patterns of the position at `address`.
    fn fields(&self, rule: &Rule, address: usize, node: Self::Value, is_swapped: bool) -> bool;

    /// The node of which `value` is that further result.
    fn producer(&self, value: Self::Value, result: u8) -> Option<Self::Value>;

    /// The elements of a field from an edge on. `None` is a hole.
    fn elements(&self, node: Self::Value, from: Edge) -> impl Iterator<Item = Option<Self::Value>>;
}

/// The records stand apart from their facts, so that they stay in registers.
#[derive(Clone, Copy)]
pub(crate) struct Analysed<'a>(pub &'a [Record], pub &'a Facts, pub &'a dyn Inspect);

impl Subject for Analysed<'_> {
    type Value = Def;

    fn number(&self, node: Def) -> usize {
        node as usize
    }

    #[inline]
    fn outline(&self, def: Def) -> (u32, [Def; 2]) {
        (self.0[def as usize].class, self.0[def as usize].inputs)
    }

    fn has_mirror(&self, node: Def) -> bool {
        self.2.has_mirror(node)
    }

    fn is_same(&self, first: Def, second: Def) -> bool {
        first == second || self.2.is_same(first, second)
    }

    fn has_same_data(&self, first: Def, second: Def) -> bool {
        self.2.has_same_data(first, second)
    }

    fn fields(&self, rule: &Rule, address: usize, node: Def, is_swapped: bool) -> bool {
        self.2.fields(rule, address, node, is_swapped)
    }

    fn producer(&self, def: Def, result: u8) -> Option<Def> {
        let (place, found) = self.1.source(def);
        (found == u32::from(result)).then_some(place)
    }

    #[inline]
    fn elements(&self, node: Def, from: Edge) -> impl Iterator<Item = Option<Def>> {
        let defs = self.1.field(node, from.slot, from.index);
        defs.iter().map(|&def| (def != HOLE).then_some(def))
    }
}

/// A graph that has not been analysed.
pub(crate) struct Direct<'a, I, Fields>(pub &'a I, pub Fields);

impl<I: Ir, Fields: Fn(&Rule, usize, I::Id, bool) -> bool + Copy> Subject
    for Direct<'_, I, Fields>
{
    type Value = I::Id;

    fn number(&self, node: I::Id) -> usize {
        self.0.index(node)
    }

    fn outline(&self, id: I::Id) -> (u32, [I::Id; 2]) {
        let Some(node) = self.0.node(id) else { return (0, [id; 2]) };
        let input = |slot| node.edge(slot, 0).map_or(id, |input| self.0.resolve(input));
        (node.class().number() as u32, [input(0), input(1)])
    }

    fn has_mirror(&self, node: I::Id) -> bool {
        self.0.node(node).is_some_and(|node| node.has_mirror())
    }

    fn is_same(&self, first: I::Id, second: I::Id) -> bool {
        first == second || self.0.is_same(first, second)
    }

    fn has_same_data(&self, first: I::Id, second: I::Id) -> bool {
        self.0.node(first).zip(self.0.node(second)).is_some_and(|(a, b)| same_data(&a, &b))
    }

    fn fields(&self, rule: &Rule, address: usize, node: I::Id, is_swapped: bool) -> bool {
        self.1(rule, address, node, is_swapped)
    }

    fn producer(&self, id: I::Id, result: u8) -> Option<I::Id> {
        let (node, found) = self.0.result_of(id)?;
        (found == usize::from(result)).then_some(node)
    }

    fn elements(&self, id: I::Id, from: Edge) -> impl Iterator<Item = Option<I::Id>> {
        let (node, slot) = (self.0.node(id), from.slot as usize);
        let holes = node.as_ref().map(|node| holes(node, slot)).unwrap_or_default();
        let graph = self.0;
        let edge = move |index| Some(graph.resolve(node.as_ref()?.edge(slot, index)?));
        with_holes((0..).map_while(edge), holes).skip(from.index as usize)
    }
}

impl<I, Fields: Copy> Clone for Direct<'_, I, Fields> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<I, Fields: Copy> Copy for Direct<'_, I, Fields> {}
