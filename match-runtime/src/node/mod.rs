//! What `#[matchable_node]` gives a type: a static class, edges, and typed access.

mod class;
mod edges;
mod holes;
mod key;
mod tag;
mod view;

use std::any::Any;
use std::fmt::Debug;

pub use class::{Access, Effect, Field, FieldKind, Flags, NodeClass, Shape};
pub use edges::{Edges, derived_kind, places};
pub(crate) use holes::with_holes;
pub use holes::{HoleQuery, holes};
pub use key::{DataKey, DataQuery, same_data, ways};
pub use tag::Tag;
pub use view::{Kinds, NodeType, NotCopiedSoReadItFromTheGraph, View, copied, lent};

/// Marks the type that names nodes, so that a field of this type is never taken for data.
///
/// An id type of another crate, or a plain integer, is named with
/// `#[matchable_node(id = ...)]` instead.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a node id",
    label = "an input holds the id of another node",
    note = "if this field is data, take it out of `inputs(...)`",
    note = "if `{Self}` is your id type, add `id = {Self}` to `#[matchable_node]`, or write `impl GraphId for {Self} {{}}`"
)]
pub trait GraphId: Copy + Eq + Debug + 'static {}

/// A condition that can be restated for swapped inputs: `5 < x` as `x > 5`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not say how it is mirrored",
    note = "implement `Mirror` for it, or name a function with `mirror_with = ...`"
)]
pub trait Mirror: Sized {
    /// The condition that gives the same answer with the inputs swapped, if there is one.
    fn mirror(&self) -> Option<Self>;
}

/// A node whose edges hold ids of type `Id`. `#[matchable_node]` implements it.
///
/// Implement it by hand only for a wrapper, which forwards every method to the node it wraps.
/// An edge field is named by its *slot*, its place in [`NodeClass::edges`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a matchable node with ids of type `{Id}`",
    note = "put `#[matchable_node]` on its declaration"
)]
pub trait Node<Id> {
    /// The node's class.
    fn class(&self) -> &'static NodeClass;

    /// The id at `index` of the edge field `slot`. A field that is no list has index 0 alone.
    fn edge(&self, slot: usize, index: usize) -> Option<Id>;

    /// Calls `visit` with the slot and the id of every edge, in slot order.
    fn for_each_edge(&self, visit: &mut dyn FnMut(usize, Id));

    /// Whether the node's condition has a [`Mirror`].
    fn has_mirror(&self) -> bool {
        false
    }

    /// The node itself, if its type is a struct.
    fn as_any(&self) -> Option<&dyn Any> {
        None
    }

    /// What [`Node::as_any`] gives, if `self` only refers to the node, which so outlives it.
    fn lend<'a>(&self) -> Option<&'a dyn Any>
    where
        Self: Sized + 'a,
    {
        None
    }

    /// Copies an enum variant into `slot`, if that is an `Option` of the variant's node type.
    ///
    /// The runtime also passes questions of its own in `slot`, so a wrapper always forwards it.
    fn copy_to(&self, _slot: &mut dyn Any) {}

    /// A shortcut for `copy_to` whose size does not grow with the enum: calls `reader`, if that is a
    /// `fn(&Self, &mut dyn Any)`. `false` means that `copy_to` must be asked.
    #[doc(hidden)]
    #[inline(always)]
    fn __read(&self, _reader: &dyn Any, _slot: &mut dyn Any) -> bool {
        false
    }
}

impl<Id, N: Node<Id> + ?Sized> Node<Id> for &N {
    #[inline(always)]
    fn class(&self) -> &'static NodeClass {
        N::class(self)
    }

    #[inline]
    fn edge(&self, slot: usize, index: usize) -> Option<Id> {
        N::edge(self, slot, index)
    }

    #[inline(always)]
    fn for_each_edge(&self, visit: &mut dyn FnMut(usize, Id)) {
        N::for_each_edge(self, visit);
    }

    #[inline]
    fn has_mirror(&self) -> bool {
        N::has_mirror(self)
    }

    #[inline]
    fn as_any(&self) -> Option<&dyn Any> {
        N::as_any(self)
    }

    #[inline]
    fn lend<'a>(&self) -> Option<&'a dyn Any>
    where
        Self: 'a,
    {
        N::as_any(*self)
    }

    #[inline]
    fn copy_to(&self, slot: &mut dyn Any) {
        N::copy_to(self, slot);
    }

    #[inline(always)]
    fn __read(&self, reader: &dyn Any, slot: &mut dyn Any) -> bool {
        N::__read(self, reader, slot)
    }
}
