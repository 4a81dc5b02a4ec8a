//! Compile-time tests of whether a field's type holds node ids.
//!
//! An inherent constant, which exists only if its bound holds, shadows the trait's `false`.

use std::marker::PhantomData;

use crate::node::{Edges, GraphId};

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
impl<T: HoldsAnyId> HoldsAnyId for Option<T> {}
impl<T: HoldsAnyId> HoldsAnyId for Vec<T> {}
impl<T: HoldsAnyId> HoldsAnyId for Box<[T]> {}
impl<T: HoldsAnyId, const N: usize> HoldsAnyId for [T; N] {}

/// Tests for the node's own id type.
#[derive(Debug)]
pub struct OwnId<T: ?Sized, Id>(PhantomData<Id>, PhantomData<T>);

impl<T: HoldsId<Id> + ?Sized, Id> OwnId<T, Id> {
    pub const HOLDS_IDS: bool = true;
}

pub trait HoldsId<Id> {}

impl<Id> HoldsId<Id> for Id {}
impl<Id> HoldsId<Id> for Option<Id> {}
impl<Id> HoldsId<Id> for Vec<Id> {}
impl<Id> HoldsId<Id> for Box<[Id]> {}
impl<Id, const N: usize> HoldsId<Id> for [Id; N] {}

/// Tests for a user's implementation of [`Edges`].
#[derive(Debug)]
pub struct OwnEdges<T: ?Sized, Id>(PhantomData<Id>, PhantomData<T>);

impl<T: Edges<Id> + ?Sized, Id> OwnEdges<T, Id> {
    pub const HOLDS_IDS: bool = true;
}

pub const fn require_graph_id<Id: GraphId>() {}
