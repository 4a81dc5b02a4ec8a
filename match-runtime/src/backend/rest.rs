//! A list capture as a guard sees it.

use std::fmt;
use std::ops::Range;

use super::Handle;
use super::site::Missing;
use crate::ir::Ir;
use crate::node::{Node, holes};

/// An iterator over the handles of a list. It keeps the node's id, since a node need not be `Clone`.
#[doc(hidden)]
pub struct Rest<'g, I: Ir + 'g> {
    graph: &'g I,
    node: I::Id,
    slot: usize,
    indices: Range<usize>,
}

impl<'g, I: Ir> Rest<'g, I> {
    /// The elements of the list `slot` of `node`, from `start` on, less its holes.
    pub(crate) fn new(
        graph: &'g I,
        node: I::Id,
        slot: usize,
        start: usize,
    ) -> Result<Self, Missing> {
        let mut end = 0;
        let mut count = |other, _| end += usize::from(other == slot);
        let list = graph.node(node).ok_or(Missing)?;
        list.for_each_edge(&mut count);
        let start = start - holes(&list, slot).partition_point(|&hole| (hole as usize) < start);
        Ok(Self { graph, node, slot, indices: start..end })
    }

    pub fn is_empty(&self) -> bool {
        self.indices.is_empty()
    }

    fn at(&self, index: usize) -> Option<Handle<I::Id>> {
        Some(self.graph.resolve(self.graph.node(self.node)?.edge(self.slot, index)?).into())
    }
}

impl<I: Ir> Clone for Rest<'_, I> {
    fn clone(&self) -> Self {
        Self { indices: self.indices.clone(), ..*self }
    }
}

impl<I: Ir> Iterator for Rest<'_, I> {
    type Item = Handle<I::Id>;

    fn next(&mut self) -> Option<Self::Item> {
        self.indices.next().and_then(|index| self.at(index))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.indices.size_hint()
    }
}

impl<I: Ir> DoubleEndedIterator for Rest<'_, I> {
    fn next_back(&mut self) -> Option<Self::Item> {
        self.indices.next_back().and_then(|index| self.at(index))
    }
}

impl<I: Ir> ExactSizeIterator for Rest<'_, I> {}

impl<I: Ir> fmt::Debug for Rest<'_, I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.clone()).finish()
    }
}
