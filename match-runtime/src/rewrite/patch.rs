//! How a rewrite reaches the graph: a method stages nodes, and the IR applies them.

use std::error::Error;
use std::fmt;

use crate::backend::{Call, Missing};
use crate::ir::Ir;
use crate::reflect::Reflect;

/// A graph that rules can rewrite.
///
/// The runtime keeps the use lists, so the IR need not. Ids must not be reused during a rewrite.
pub trait Rewritable: Ir {
    /// A node that is not in the graph yet.
    type NewNode: 'static;

    /// The id that the next node will get, once all of `staged` has been inserted.
    fn next_id(&self, staged: &[Self::NewNode]) -> Self::Id;

    /// Puts `node` right before `before` in program order.
    ///
    /// # Errors
    ///
    /// If the IR refuses the node. The rewrite is then taken back.
    fn insert(
        &mut self,
        node: Self::NewNode,
        before: Self::Id,
    ) -> Result<(), Box<dyn Error + Send + Sync>>;

    /// Makes the users and the outputs use the new values, and moves any ordering edges over.
    ///
    /// # Errors
    ///
    /// If the IR refuses the replacement, and has changed nothing. The rewrite is then taken back.
    fn replace(
        &mut self,
        replacement: &Replacement<'_, Self::Id>,
    ) -> Result<(), Box<dyn Error + Send + Sync>>;

    /// Removes a node that nothing uses, with its regions.
    fn remove(&mut self, node: Self::Id);
}

/// One rewrite, as [`Rewritable::replace`] sees it.
#[derive(Debug)]
pub struct Replacement<'a, Id> {
    pub(super) covered: &'a [Id],
    pub(super) inserted: &'a [Id],
    pub(super) values: &'a [(Id, Id)],
    pub(super) users: &'a [Id],
}

impl<Id: Copy + Eq + 'static> Replacement<'_, Id> {
    /// The node that is replaced. It is removed next.
    pub fn root(&self) -> Id {
        self.covered[0]
    }

    /// The nodes that the pattern covered, the root first. Those that are left unused go too.
    pub fn covered(&self) -> &[Id] {
        self.covered
    }

    /// The nodes that were just inserted before the root, in program order.
    pub fn inserted(&self) -> &[Id] {
        self.inserted
    }

    /// Each result of the root that is used, with the value that takes its place.
    pub fn values(&self) -> &[(Id, Id)] {
        self.values
    }

    /// The nodes that use a result of the root, each once.
    pub fn users(&self) -> &[Id] {
        self.users
    }

    /// What `id` becomes: its replacement, or itself if it has none.
    pub fn map(&self, id: Id) -> Id {
        self.values.iter().find(|(old, _)| *old == id).map_or(id, |&(_, new)| new)
    }

    /// Applies [`Replacement::map`] to each edge of a `#[matchable_node]`.
    pub fn map_edges(&self, user: &mut (impl Reflect + ?Sized)) {
        user.visit_edges_mut(&mut |edge| {
            if let Some(id) = edge.downcast_mut() {
                *id = self.map(*id);
            }
        });
    }
}

/// Where a rewrite's method adds nodes. Take it as `patch: &mut Patch<Graph>`.
///
/// The nodes reach the graph only after the method has returned, so a method that fails leaves
/// the graph as it was.
pub struct Patch<'a, I: Rewritable> {
    graph: &'a I,
    staged: &'a mut Vec<I::NewNode>,
}

impl<I: Rewritable> Patch<'_, I> {
    /// Stages a node, and returns the id that it will have.
    pub fn add(&mut self, node: impl Into<I::NewNode>) -> I::Id {
        let id = self.graph.next_id(self.staged);
        self.staged.push(node.into());
        id
    }
}

impl<I: Rewritable> fmt::Debug for Patch<'_, I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Patch of {} nodes", self.staged.len())
    }
}

#[doc(hidden)]
pub fn patch<'a, I: Rewritable, V>(
    call: &'a mut Call<'_, '_, I, V>,
) -> Result<Patch<'a, I>, Missing> {
    let staged = call.patch.as_mut().and_then(|staged| staged.downcast_mut()).ok_or(Missing)?;
    Ok(Patch { graph: call.site.graph, staged })
}
