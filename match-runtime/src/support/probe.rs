//! Compile-time questions about the user's types, which rustc answers without an error of its own.
//!
//! An inherent constant, which exists only if its bound holds, shadows the trait's `false`.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::fmt::Debug;
use std::marker::PhantomData;
use std::ops::DerefMut;

use super::check::FieldNames;
use crate::backend::Backend;
use crate::node::{Edges, GraphId, Kinds, NodeType};
use crate::registry::RuleSetError;
use crate::rule_set::RuleSet;

/// Holds a block of checks, whose failure turns [`Pass::Type`] into rustc's error type.
#[derive(Debug)]
pub struct Checks<const PASSED: bool>;

pub trait Pass<T: ?Sized> {
    type Type: ?Sized;
}

impl<T: ?Sized, const PASSED: bool> Pass<T> for Checks<PASSED> {
    type Type = T;
}

impl<T: ?Sized, Checked> Pass<T> for PhantomData<Checked> {
    type Type = T;
}

/// Tests which of the library's traits `T` implements.
#[derive(Debug)]
pub struct Is<T: ?Sized, Child: ?Sized = ()>(PhantomData<T>, PhantomData<Child>);

pub trait IsNot {
    const NODE: bool = false;
    const KINDS: Option<Kinds> = None;
    const FIELDS: FieldNames = None;
    const GRAPH_ID: bool = false;
    const BACKEND: bool = false;
    const PARENT: bool = false;
    const SIZED: bool = false;
    const REACHABLE: bool = false;
}

impl<T: ?Sized, Child: ?Sized> IsNot for Is<T, Child> {}

impl<T: NodeType> Is<T> {
    pub const NODE: bool = true;
    pub const KINDS: Option<Kinds> = Some(T::KINDS);
    pub const FIELDS: FieldNames = T::FIELDS;
}

impl<T> Is<T> {
    pub const SIZED: bool = true;
}

impl<T: GraphId> Is<T> {
    pub const GRAPH_ID: bool = true;
}

impl<T: Backend + ?Sized> Is<T> {
    pub const BACKEND: bool = true;
}

impl<T: Backend + ?Sized, Child: Backend<Ir = T::Ir, Value = T::Value> + ?Sized> Is<T, Child> {
    pub const PARENT: bool = true;
}

impl<T: ?Sized, Child: DerefMut + ?Sized> Is<T, Child> {
    pub const REACHABLE: bool = true;
}

/// Stands in for `Backend::rules()` where `#[match_backend]` is missing, so that this is reported
/// only once. The missing type then passes for any; no real backend has this one.
pub trait RulesWithoutAttribute: Backend {
    fn rules() -> Result<RuleSet<Self>, RuleSetError> {
        RuleSet::new()
    }
}

impl<B> RulesWithoutAttribute for B where
    B: Backend<put_the_attribute_match_backend_on_this_impl = Checks<false>> + ?Sized
{
}

/// A field's value, which has a text if its type is `Debug`.
#[derive(Debug)]
pub struct Shown<'a, T>(pub &'a T);

impl<T: Debug> Shown<'_, T> {
    pub fn text(&self) -> Option<String> {
        Some(format!("{:?}", self.0))
    }
}

pub trait NotShown {
    fn text(&self) -> Option<String> {
        None
    }
}

impl<T> NotShown for Shown<'_, T> {}

pub trait NoIds {
    const HOLDS_IDS: bool = false;
}

impl<T> NoIds for T {}

/// Tests for any [`GraphId`].
#[derive(Debug)]
pub struct AnyId<T: ?Sized>(PhantomData<T>);

impl<T: HoldsAnyId + ?Sized> AnyId<T> {
    pub const HOLDS_IDS: bool = true;
}

pub trait HoldsAnyId {}

impl<T: GraphId> HoldsAnyId for T {}

/// Tests for the node's own id type.
#[derive(Debug)]
pub struct OwnId<T: ?Sized, Id>(PhantomData<Id>, PhantomData<T>);

impl<T: HoldsId<Id> + ?Sized, Id> OwnId<T, Id> {
    pub const HOLDS_IDS: bool = true;
}

pub trait HoldsId<Id> {}

impl<Id> HoldsId<Id> for Id {}

/// Tests for any [`GraphId`] in one `Member` of `T`.
#[derive(Debug)]
pub struct AnyIdAt<T: ?Sized, const PLACE: usize>(PhantomData<T>);

impl<T: Member<PLACE, Type: HoldsAnyId> + ?Sized, const PLACE: usize> AnyIdAt<T, PLACE> {
    pub const HOLDS_IDS: bool = true;
}

/// Tests for the node's own id type in one `Member` of `T`.
#[derive(Debug)]
pub struct OwnIdAt<T: ?Sized, Id, const PLACE: usize>(PhantomData<Id>, PhantomData<T>);

impl<T: Member<PLACE, Type: HoldsId<Id>> + ?Sized, Id, const PLACE: usize> OwnIdAt<T, Id, PLACE> {
    pub const HOLDS_IDS: bool = true;
}

/// What stands at `PLACE` in a pair, a triple or a map's entry, or in a collection of those.
pub trait Member<const PLACE: usize> {
    type Type;
}

macro_rules! members {
    ($(<$($parameter:ident),*> $ty:ty: $place:literal => $member:ty;)*) => {$(
        impl<$($parameter),*> Member<$place> for $ty {
            type Type = $member;
        }
    )*};
}

members! {
    <A, B> (A, B): 0 => A;
    <A, B> (A, B): 1 => B;
    <A, B, C> (A, B, C): 0 => A;
    <A, B, C> (A, B, C): 1 => B;
    <A, B, C> (A, B, C): 2 => C;
    <K, V> BTreeMap<K, V>: 0 => K;
    <K, V> BTreeMap<K, V>: 1 => V;
    <K, V, S> HashMap<K, V, S>: 0 => K;
    <K, V, S> HashMap<K, V, S>: 1 => V;
}

/// Lets every probe see through a collection of `T`.
macro_rules! collections {
    ($([$($parameters:tt)*] $ty:ty;)*) => {$(
        impl<T: HoldsAnyId, $($parameters)*> HoldsAnyId for $ty {}
        impl<T, $($parameters)*> HoldsId<T> for $ty {}
        impl<T: Member<PLACE>, const PLACE: usize, $($parameters)*> Member<PLACE> for $ty {
            type Type = T::Type;
        }
    )*};
}

collections! {
    [] Option<T>;
    [] Vec<T>;
    [] VecDeque<T>;
    [] Box<[T]>;
    [const N: usize] [T; N];
    [] BTreeSet<T>;
    [S] HashSet<T, S>;
}

/// Tests for a user's implementation of [`Edges`].
#[derive(Debug)]
pub struct OwnEdges<T: ?Sized, Id>(PhantomData<Id>, PhantomData<T>);

impl<T: Edges<Id> + ?Sized, Id> OwnEdges<T, Id> {
    pub const HOLDS_IDS: bool = true;
}

/// With [`Unseen`], an "or" on types, which tells whether an earlier method reports a mistake.
#[derive(Debug)]
pub struct Seen;

#[derive(Debug)]
pub struct Unseen;

impl Seen {
    #[must_use]
    pub fn or<T>(self, _: T) -> Self {
        self
    }
}

impl Unseen {
    pub fn or<T>(self, other: T) -> T {
        other
    }
}
