//! What an IR does to be rewritten.

use std::any::Any;
use std::error::Error;

use crate::ir::Ir;
use crate::reflect::Reflect;

/// A graph that rules can rewrite.
///
/// The runtime keeps the use lists, so the IR need not. Ids must not be reused during a rewrite.
pub trait Rewritable: Ir {
    /// A node that is not in the graph yet.
    type NewNode: 'static;

    /// The id that the next node will get, once all of `staged` has been inserted.
    ///
    /// [`Patch::intern`](crate::Patch::intern) may ask for the [`Ir::index`] of such an id.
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
    pub(super) edges: &'a [Change<Id>],
    pub(super) outputs: &'a [(usize, Id)],
}

impl<Id: Copy + Eq + 'static> Replacement<'_, Id> {
    /// The node that is replaced, or the last of several. It is removed next.
    pub fn root(&self) -> Id {
        self.covered[0]
    }

    /// The nodes that the pattern covered, the root first. Those that are left unused go too.
    pub fn covered(&self) -> &[Id] {
        self.covered
    }

    /// The nodes that were just inserted before the root, or at the place of the match, in program order.
    pub fn inserted(&self) -> &[Id] {
        self.inserted
    }

    /// Each used result of a root or a provided node, with the value that takes its place.
    pub fn values(&self) -> &[(Id, Id)] {
        self.values
    }

    /// The nodes that use one of those results, each once.
    pub fn users(&self) -> &[Id] {
        self.users
    }

    /// What `id` becomes: its replacement, or itself if it has none.
    pub fn map(&self, id: Id) -> Id {
        map(self.values, id)
    }

    /// Applies [`Replacement::map`] to each edge of a `#[matchable_node]`.
    pub fn map_edges(&self, user: &mut (impl Reflect + ?Sized)) {
        map_edges(self.values, user);
    }

    /// Each edge of the users that changes.
    ///
    /// Mapping a user takes as long as it has edges, for each of its inputs that is rewritten. An IR
    /// whose nodes can have very many changes these instead.
    pub fn edges(&self) -> impl ExactSizeIterator<Item = EdgeChange<'_, Id>> {
        self.edges.iter().map(|change| EdgeChange { change, values: self.values })
    }

    /// Each output of the graph that changes: its place among those that the schedule lists, and its
    /// new value. The results of regions are not among them.
    pub fn outputs(&self) -> &[(usize, Id)] {
        self.outputs
    }
}

/// One edge that a rewrite changes. See [`Replacement::edges`].
#[derive(Clone, Copy, Debug)]
pub struct EdgeChange<'a, Id> {
    change: &'a Change<Id>,
    values: &'a [(Id, Id)],
}

#[derive(Debug)]
pub(super) struct Change<Id> {
    pub user: Id,
    pub slot: u32,
    pub index: u32,
    pub value: Id,
    /// Whether the change before it is in another field.
    pub is_first: bool,
}

impl<Id: Copy + Eq + 'static> EdgeChange<'_, Id> {
    /// The node that has the edge.
    pub fn user(&self) -> Id {
        self.change.user
    }

    /// The edge's field, by its place in [`NodeClass::edges`](crate::NodeClass::edges).
    pub fn slot(&self) -> usize {
        self.change.slot as usize
    }

    /// The edge's place in that field, counting any holes. It is 0 unless the field is a list.
    pub fn index(&self) -> usize {
        self.change.index as usize
    }

    /// The value that the edge is to name.
    pub fn value(&self) -> Id {
        self.change.value
    }

    /// Makes the change in a `#[matchable_node]`.
    ///
    /// That takes constant time in an id, or in a `Vec` or boxed slice of ids or optional ids. Any
    /// other field is walked, once for all of its changes.
    pub fn apply(&self, user: &mut (impl Reflect + ?Sized)) {
        let mut fields = user.schema().class().fields().iter();
        let field = fields.position(|field| field.slot() == Some(self.slot()));
        match field.and_then(|field| edge_in(user.field_mut(field)?, self.index())) {
            Some(edge) => *edge = self.value(),
            None if self.change.is_first => map_edges(self.values, user),
            None => {}
        }
    }
}

fn edge_in<Id: 'static>(field: &mut dyn Any, index: usize) -> Option<&mut Id> {
    fn element<T: 'static>(list: &mut dyn Any, index: usize) -> Option<&mut T> {
        match list.is::<Vec<T>>() {
            true => list.downcast_mut::<Vec<T>>()?.get_mut(index),
            false => list.downcast_mut::<Box<[T]>>()?.get_mut(index),
        }
    }
    if field.is::<Id>() {
        field.downcast_mut()
    } else if element::<Id>(field, index).is_some() {
        element(field, index)
    } else {
        element::<Option<Id>>(field, index)?.as_mut()
    }
}

fn map<Id: Copy + Eq>(values: &[(Id, Id)], id: Id) -> Id {
    values.iter().find(|(old, _)| *old == id).map_or(id, |&(_, new)| new)
}

fn map_edges<Id: Copy + Eq + 'static>(values: &[(Id, Id)], user: &mut (impl Reflect + ?Sized)) {
    user.visit_edges_mut(&mut |edge| {
        if let Some(id) = edge.downcast_mut() {
            *id = map(values, *id);
        }
    });
}
