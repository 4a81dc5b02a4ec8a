//! What `build!` and the constructors of node types call.
//!
//! The macro sees neither a node's fields nor their types. So each node type has a *draft*, a struct
//! with an `Option` for each named field and one for all the inputs, which [`Inputs`] makes from ids.

use std::marker::PhantomData;

use super::{Patch, Rewritable};
use crate::backend::Handle;
use crate::node::{Node, NodeType};

/// The fields of a draft, each with whether it must be given.
pub type DraftFields = &'static [(&'static str, bool)];

pub trait Build: NodeType {
    type Draft;
    /// The struct itself, or the enum of a variant.
    type Built;
    const DRAFT: DraftFields;
    const BLANK: Self::Draft;

    /// `None` if a field is missing.
    fn build(draft: Self::Draft) -> Option<Self::Built>;
}

/// Tests for [`Build`]: the inherent constant shadows that of [`NotBuilt`].
#[derive(Debug)]
pub struct Probe<T: ?Sized>(PhantomData<T>);

impl<T: Build> Probe<T> {
    pub const DRAFT: Option<DraftFields> = Some(T::DRAFT);
}

pub trait NotBuilt {
    const DRAFT: Option<DraftFields> = None;
}

impl<T: ?Sized> NotBuilt for Probe<T> {}

#[diagnostic::on_unimplemented(
    message = "a `{Self}` cannot be a new node of `{I}`",
    label = "not a node of this graph",
    note = "it must hold the graph's ids, and convert into its `Rewritable::NewNode`"
)]
pub trait Staged<I: Rewritable> {
    fn intern(self, patch: &mut Patch<'_, I>) -> I::Id;
}

#[diagnostic::do_not_recommend]
impl<I: Rewritable, N: Node<I::Id> + Into<I::NewNode>> Staged<I> for N {
    fn intern(self, patch: &mut Patch<'_, I>) -> I::Id {
        patch.intern(self)
    }
}

/// Interns what [`Build::build`] gave for the node type `name`.
pub fn intern<I: Rewritable, N>(
    patch: &mut Patch<'_, I>,
    node: Option<N>,
    intern: fn(N, &mut Patch<'_, I>) -> I::Id,
    name: &str,
) -> I::Id {
    match node {
        Some(node) => intern(node, patch),
        None => patch.fail(format!(
            "`build!` was given a list that is too long or too short for `{name}`, or has a hole where it can have none"
        )),
    }
}

#[diagnostic::on_unimplemented(
    message = "an input of a node is a `{Id}`, not a `{Self}`",
    label = "expected `{Id}`",
    note = "a list or an `Option` is written `name..`, and data goes in braces after the node's name"
)]
pub trait Value<Id, Marker> {
    fn id(self) -> Id;
}

#[diagnostic::do_not_recommend]
impl<Id> Value<Id, [(); 0]> for Id {
    fn id(self) -> Id {
        self
    }
}

#[diagnostic::do_not_recommend]
impl<Id> Value<Id, [(); 1]> for Handle<Id> {
    fn id(self) -> Id {
        Handle::id(self)
    }
}

#[diagnostic::do_not_recommend]
impl<Id, M, T: Value<Id, M> + Copy> Value<Id, (M,)> for &T {
    fn id(self) -> Id {
        T::id(*self)
    }
}

#[diagnostic::on_unimplemented(
    message = "a list of inputs holds `{Id}`s, not `{Self}`s",
    label = "expected a list of `{Id}` or of `Option<{Id}>`"
)]
pub trait Element<Id, Marker> {
    fn place(self) -> Option<Id>;
}

#[diagnostic::do_not_recommend]
impl<Id, M, T: Value<Id, M>> Element<Id, ([(); 0], M)> for T {
    fn place(self) -> Option<Id> {
        Some(self.id())
    }
}

#[diagnostic::do_not_recommend]
impl<Id, M, T: Value<Id, M>> Element<Id, ([(); 1], M)> for Option<T> {
    fn place(self) -> Option<Id> {
        self.map(T::id)
    }
}

#[diagnostic::do_not_recommend]
impl<Id: Copy> Element<Id, ()> for &Option<Id> {
    fn place(self) -> Option<Id> {
        *self
    }
}

/// The ids and holes of one node, each with the number of its argument.
#[derive(Debug)]
pub struct Arguments<Id>(Vec<(usize, Option<Id>)>);

impl<Id: Copy> Arguments<Id> {
    pub fn of<I: Rewritable<Id = Id>>(_: &Patch<'_, I>) -> Self {
        Self(Vec::new())
    }

    pub fn push(&mut self, argument: usize, place: Option<Id>) {
        self.0.push((argument, place));
    }

    /// Here and below, a function stands for a bound, so that an error names the user's code alone.
    pub fn push_value<T>(&mut self, argument: usize, value: T, id: fn(T) -> Id) {
        self.push(argument, Some(id(value)));
    }

    pub fn push_element<T>(&mut self, argument: usize, element: T, place: fn(T) -> Option<Id>) {
        self.push(argument, place(element));
    }

    pub fn finish<T>(&self, gather: fn(Places<'_, Id>, usize) -> Option<T>) -> Option<T> {
        gather(&self.0, 0)
    }
}

type Places<'a, Id> = &'a [(usize, Option<Id>)];

/// The input fields of a node, as `(First, (Second, ()))`.
#[diagnostic::on_unimplemented(
    message = "`build!` cannot make the inputs of this node from `{Id}`s",
    label = "its inputs are `{Self}`",
    note = "an input that it can make is an id, or an `Option`, array or list of ids; pass any other node to `patch.intern`"
)]
pub trait Inputs<Id, Marker>: Sized {
    const IS_EMPTY: bool = false;

    /// The first field takes the argument `slot`, and the last also all that follow.
    fn gather(places: Places<'_, Id>, slot: usize) -> Option<Self>;
}

#[diagnostic::do_not_recommend]
impl<Id> Inputs<Id, ()> for () {
    const IS_EMPTY: bool = true;

    fn gather(_: Places<'_, Id>, _: usize) -> Option<()> {
        Some(())
    }
}

#[diagnostic::do_not_recommend]
impl<Id, M, Ms, First: Input<Id, M>, Rest: Inputs<Id, Ms>> Inputs<Id, (M, Ms)> for (First, Rest) {
    fn gather(places: Places<'_, Id>, slot: usize) -> Option<Self> {
        let own = places.partition_point(|&(argument, _)| Rest::IS_EMPTY || argument == slot);
        Some((First::gather(&places[..own])?, Rest::gather(&places[own..], slot + 1)?))
    }
}

/// One input field.
pub trait Input<Id, Marker>: Sized {
    fn gather(places: Places<'_, Id>) -> Option<Self>;
}

impl<Id: Copy> Input<Id, [(); 0]> for Id {
    fn gather(places: Places<'_, Id>) -> Option<Id> {
        if let [(_, place)] = places { *place } else { None }
    }
}

impl<Id: Copy> Input<Id, [(); 1]> for Option<Id> {
    fn gather(places: Places<'_, Id>) -> Option<Self> {
        (places.len() < 2).then(|| places.first().and_then(|&(_, place)| place))
    }
}

impl<Id, M, T: Input<Id, M>, const N: usize> Input<Id, [M; 2]> for [T; N] {
    fn gather(places: Places<'_, Id>) -> Option<Self> {
        places.chunks(1).map(T::gather).collect::<Option<Vec<T>>>()?.try_into().ok()
    }
}

impl<Id, M, T, L> Input<Id, (M, T)> for L
where
    T: Input<Id, M>,
    L: std::ops::Deref<Target = [T]> + FromIterator<T>,
{
    fn gather(places: Places<'_, Id>) -> Option<Self> {
        places.chunks(1).map(T::gather).collect()
    }
}
