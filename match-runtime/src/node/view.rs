//! Typed access to a node: the `&ConstNode` that a guard or a method receives.

use std::any::Any;
use std::ops::Deref;

use super::{Node, NodeClass, Shape};

/// A type that patterns can name: a matchable struct, an enum variant's node type, or a group.
///
/// `#[matchable_node]` and `#[node_group]` implement it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a matchable node",
    label = "not a matchable node",
    note = "put `#[matchable_node]` on its declaration"
)]
pub trait NodeType: Sized + 'static {
    /// A reference to a node of this type, or a copy of it.
    type Ref<'a>: Deref<Target = Self>;

    #[doc(hidden)]
    const KINDS: Kinds;

    #[doc(hidden)]
    const FIELDS: crate::__private::FieldNames;

    #[doc(hidden)]
    fn view<'a, Id, N: Node<Id> + 'a>(node: &N, swapped: bool) -> Option<Self::Ref<'a>>;

    /// The classes that the type stands for: its own, or those of a group's members.
    fn classes() -> Vec<&'static NodeClass> {
        let mut classes = Vec::new();
        Self::KINDS.collect(&mut classes);
        classes
    }
}

/// The classes that a name in a pattern stands for.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub enum Kinds {
    /// The class holds an atomic, which no constant may read or, in Rust 1.85, refer to.
    One(&'static Shape, fn() -> &'static NodeClass),
    Any(&'static [Kinds]),
}

impl Kinds {
    #[inline]
    pub fn contains(self, class: &NodeClass) -> bool {
        match self {
            Self::One(_, own) => own() == class,
            Self::Any(members) => members.iter().any(|member| member.contains(class)),
        }
    }

    pub(crate) fn collect(self, classes: &mut Vec<&'static NodeClass>) {
        match self {
            Self::One(_, class) if classes.contains(&class()) => {}
            Self::One(_, class) => classes.push(class()),
            Self::Any(members) => members.iter().for_each(|member| member.collect(classes)),
        }
    }
}

/// A node that is borrowed from the graph, or a copy of one.
#[derive(Debug)]
#[doc(hidden)]
pub enum View<'a, T> {
    Lent(&'a T),
    Copied(T),
}

impl<T> Deref for View<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        match self {
            Self::Lent(node) => node,
            Self::Copied(node) => node,
        }
    }
}

#[inline]
#[doc(hidden)]
pub fn lent<'a, T: 'static, Id, N: Node<Id> + 'a>(node: &N) -> Option<&'a T> {
    node.lend()?.downcast_ref()
}

/// `reader` copies the variant that `T` stands for. See `Node::__read`.
#[inline(always)]
#[doc(hidden)]
pub fn copied<T: 'static, Id, N: Node<Id>>(node: &N, reader: &dyn Any) -> Option<T> {
    let mut slot = None::<T>;
    if !node.__read(reader, &mut slot) {
        node.copy_to(&mut slot);
    }
    slot
}

/// What a guard finds in place of a field that a variant's copy leaves out. rustc prints its name.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub struct NotCopiedSoReadItFromTheGraph;

#[diagnostic::on_unimplemented(
    message = "this field is borrowed, or holds a list of edges or regions, so rules get no copy of it",
    label = "left out of the variant's node type",
    note = "read it from `graph`, or match a borrowed field with a field pattern"
)]
pub trait ComparesWithLeftOut {}

impl<T: ComparesWithLeftOut + ?Sized> PartialEq<T> for NotCopiedSoReadItFromTheGraph {
    fn eq(&self, _: &T) -> bool {
        false
    }
}
