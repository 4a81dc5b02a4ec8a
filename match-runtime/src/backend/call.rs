//! What generated code reads a match through, and leaves its result in.

use std::any::{Any, TypeId};
use std::fmt;

use crate::ir::Ir;
use crate::node::Node;
use crate::rule::{Rule, Source};

/// The graph did not give a node or a value that the match promised.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct Missing;

/// One variant of a rule, matched at one node.
#[doc(hidden)]
pub struct Site<'a, 'g, I: Ir> {
    pub graph: &'g I,
    pub(crate) rule: &'a Rule,
    pub(crate) ids: &'a [I::Id],
    pub(crate) swaps: u64,
    pub(crate) consumer: Option<I::Id>,
}

impl<'g, I: Ir> Site<'_, 'g, I> {
    #[inline]
    pub fn id(&self, position: usize) -> I::Id {
        self.ids[position]
    }

    #[inline]
    pub fn node(&self, position: usize) -> Result<I::Node<'g>, Missing> {
        self.rule.pattern.steps[position].node(self.graph, self.ids[position]).ok_or(Missing)
    }

    #[inline]
    pub fn is_swapped(&self, position: usize) -> bool {
        self.swaps != 0 && self.swaps & self.rule.pattern.steps[position].swap != 0
    }

    #[inline]
    pub fn consumer(&self) -> Result<I::Id, Missing> {
        self.consumer.ok_or(Missing)
    }

    #[inline]
    pub fn consumer_node(&self) -> Result<I::Node<'g>, Missing> {
        self.graph.node(self.consumer()?).ok_or(Missing)
    }

    /// The list that `name..` captured.
    pub fn rest(&self, position: usize) -> Result<Rest<'g, I>, Missing> {
        let step = &self.rule.pattern.steps[position];
        let node = self.rule.pattern.steps[step.parent]
            .node(self.graph, self.ids[position])
            .ok_or(Missing)?;
        let (slot, start) = (step.edge.slot as usize, step.edge.index as usize);
        let mut end = 0;
        node.for_each_edge(&mut |other, _| end += usize::from(other == slot));
        Ok(Rest { graph: self.graph, node, slot, indices: start..end })
    }

    #[inline]
    pub(super) fn for_each(&self, parameter: usize, mut visit: impl FnMut(I::Id)) {
        self.rule.sources[parameter]
            .for_each(&self.rule.pattern, self.graph, self.ids, |id, _| visit(id));
    }

    #[inline]
    pub(super) fn single(&self, parameter: usize) -> Result<I::Id, Missing> {
        if let Source::One(position) = self.rule.sources[parameter] {
            return Ok(self.ids[position]);
        }
        let mut found = Err(Missing);
        self.for_each(parameter, |id| found = Ok(id));
        found
    }
}

impl<I: Ir> fmt::Debug for Site<'_, '_, I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} at {:?}", self.rule, self.ids)
    }
}

/// A list capture as a guard sees it: an iterator over handles.
#[doc(hidden)]
pub struct Rest<'g, I: Ir + 'g> {
    graph: &'g I,
    node: I::Node<'g>,
    slot: usize,
    indices: std::ops::Range<usize>,
}

impl<I: Ir> Iterator for Rest<'_, I> {
    type Item = super::Handle<I::Id>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(self.graph.resolve(self.node.edge(self.slot, self.indices.next()?)?).into())
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.indices.size_hint()
    }
}

impl<I: Ir> ExactSizeIterator for Rest<'_, I> {}

impl<I: Ir> Rest<'_, I> {
    pub fn is_empty(&self) -> bool {
        self.indices.is_empty()
    }
}

impl<I: Ir> fmt::Debug for Rest<'_, I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Rest({:?})", self.indices)
    }
}

/// Where a call finds the values of other nodes, and leaves those of its own.
pub(crate) trait Values<I: Ir, V> {
    fn get(&self, graph: &I, id: I::Id) -> Option<V>;

    /// Takes the next result of the node that is being emitted.
    fn push(&mut self, value: V);

    /// Where a rewrite stages its nodes.
    fn patch(&mut self) -> Option<&mut dyn Any> {
        None
    }
}

/// Operands that are built and not yet consumed: a stack for each type.
#[derive(Default)]
pub(crate) struct Operands(Vec<(TypeId, Box<dyn Any>)>);

impl Operands {
    #[inline]
    pub(super) fn stack<T: 'static>(&mut self) -> Result<&mut Vec<T>, Missing> {
        let known = self.0.iter().position(|(id, _)| *id == TypeId::of::<T>());
        let index = known.unwrap_or_else(|| {
            self.0.push((TypeId::of::<T>(), Box::new(Vec::<T>::new())));
            self.0.len() - 1
        });
        self.0[index].1.downcast_mut().ok_or(Missing)
    }
}

/// A site that is being emitted.
#[doc(hidden)]
pub struct Call<'a, 'g, I: Ir, V> {
    pub site: Site<'a, 'g, I>,
    pub(crate) values: &'a mut dyn Values<I, V>,
    pub(crate) operands: &'a mut Operands,
}

impl<I: Ir, V> fmt::Debug for Call<'_, '_, I, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.site.fmt(f)
    }
}
