//! What guards and methods can ask about the uses of a node.

use std::cell::OnceCell;
use std::fmt;

use super::Handle;
use crate::facts::{Analysis, Facts, Place, Purpose};
use crate::ir::Ir;

/// The uses of every node of a graph, which the runtime works out for any IR.
///
/// A guard or a cost calls these methods on `uses`, as in `when = uses.count(conv_id) == 1`, and a
/// method takes `uses: &Uses<Graph>`. Each takes an id or a [`Handle`].
///
/// A use is an output, or an edge from a node that is not dead, to any result of the node. An id
/// that is not in the graph has none.
pub struct Uses<'a, I: Ir> {
    graph: &'a I,
    known: Option<(&'a Facts, &'a [I::Id])>,
    /// For a match in a graph that was not analysed. `None` if the graph is malformed.
    own: OnceCell<Option<Box<Analysis<I::Id>>>>,
}

impl<'a, I: Ir> Uses<'a, I> {
    #[inline]
    pub(super) fn new(graph: &'a I, known: Option<(&'a Facts, &'a [I::Id])>) -> Self {
        Self { graph, known, own: OnceCell::new() }
    }

    /// How many uses the node has. It takes constant time, unless ordering edges lead to it.
    #[inline]
    pub fn count(&self, node: impl Into<Handle<I::Id>>) -> usize {
        self.find(node.into()).map_or(0, |(facts, _, place)| facts.count_value_uses(place))
    }

    /// The nodes that use it, once for each edge. Their order is no program order.
    pub fn users(&self, node: impl Into<Handle<I::Id>>) -> impl Iterator<Item = I::Id> {
        self.find(node.into()).into_iter().flat_map(|(facts, ids, place)| {
            facts.value_uses(place).filter_map(|found| Some(ids[found.user? as usize]))
        })
    }

    /// Whether one of its results is an output of the graph or of a region.
    pub fn is_output(&self, node: impl Into<Handle<I::Id>>) -> bool {
        let found = self.find(node.into());
        found.is_some_and(|(facts, _, place)| facts.uses_of(place).any(|it| it.user.is_none()))
    }

    /// Itself, for a guard to hand to a function: a bare `uses` is left to be a name of yours.
    #[inline]
    pub fn table(&self) -> &Self {
        self
    }

    #[inline]
    fn find(&self, node: Handle<I::Id>) -> Option<(&Facts, &[I::Id], Place)> {
        let (facts, ids) = self.known.or_else(|| self.analyse())?;
        let (place, _) = facts.locate(ids, self.graph, self.graph.resolve(node.id()))?;
        Some((facts, ids, place))
    }

    #[cold]
    fn analyse(&self) -> Option<(&Facts, &[I::Id])> {
        let own = self.own.get_or_init(|| {
            let mut analysis = Box::new(Analysis::new());
            analysis
                .analyse(
                    self.graph,
                    Purpose { index: None, is_rewriting: true, heeds_loops: false },
                )
                .ok()
                .map(|()| analysis)
        });
        own.as_ref().map(|analysis| (&analysis.facts, &analysis.schedule.order[..]))
    }
}

impl<I: Ir> fmt::Debug for Uses<'_, I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Uses").finish_non_exhaustive()
    }
}
