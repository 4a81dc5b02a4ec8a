//! The code of a rule, and how it is registered.
//!
//! A backend may have lifetimes, but a registry holds only `'static` things. So each rule is a
//! unit struct that implements [`RuleBody`] for all lifetimes, and is stored as the higher-ranked
//! trait object [`Declared::Body`], whose `TypeId` is the backend's key.

use std::any::Any;
use std::fmt;

use super::call::Call;
use super::site::{Missing, Site};
use super::{Backend, IdOf, Verdict};
use crate::rule::{Declaration, Signature};

/// What `#[match_backend]` generates, for the type `B` itself.
///
/// [`Backend`] reaches it through an associated type. If the attribute is missing, rustc reports
/// that type together with `Error`, and then nothing that depends on it.
#[doc(hidden)]
pub trait Attribute<B: ?Sized> {
    type Body: ?Sized + Sync + 'static;
    /// The `B` of `Operand<B>`.
    type Sized;
    const HAS_FALLBACK: bool;
    const HAS_PHI_MOVES: bool;
    const HAS_LATE_VALUES: bool;
    const REWRITES: bool;
    const REQUIRES: &'static [&'static str];

    fn open<'a>(body: &'a Self::Body) -> &'a dyn RuleBody<B>
    where
        B: Backend + 'a;

    /// The rules of its parents, and the sets that those require.
    fn inherited(rules: &mut Vec<Entry<Self::Body>>, required: &mut Vec<&'static str>);
}

/// The items of a backend's [`Attribute`], as items of the backend.
#[doc(hidden)]
pub trait Declared {
    type Body: ?Sized + Sync + 'static;
    type Sized;
    const HAS_FALLBACK: bool;
    const HAS_PHI_MOVES: bool;
    const HAS_LATE_VALUES: bool;
    const REWRITES: bool;
    const REQUIRES: &'static [&'static str];

    fn open<'a>(body: &'a Self::Body) -> &'a dyn RuleBody<Self>
    where
        Self: Backend + 'a;

    fn inherited(rules: &mut Vec<Entry<Self::Body>>, required: &mut Vec<&'static str>);
}

/// Under the bound `B: Backend`, which implies `Declared`, rustc would not look at the impl below.
#[doc(hidden)]
pub trait HasAttribute {
    type Attribute: Attribute<Self> + ?Sized;
}

impl<B: Backend + ?Sized> HasAttribute for B {
    type Attribute = B::put_the_attribute_match_backend_on_this_impl;
}

#[inline]
fn same_body<B: HasAttribute + ?Sized>(
    body: &<B as Declared>::Body,
) -> &<B::Attribute as Attribute<B>>::Body {
    body
}

impl<B: HasAttribute + ?Sized> Declared for B {
    type Body = <B::Attribute as Attribute<B>>::Body;
    type Sized = <B::Attribute as Attribute<B>>::Sized;
    const HAS_FALLBACK: bool = <B::Attribute as Attribute<B>>::HAS_FALLBACK;
    const HAS_PHI_MOVES: bool = <B::Attribute as Attribute<B>>::HAS_PHI_MOVES;
    const HAS_LATE_VALUES: bool = <B::Attribute as Attribute<B>>::HAS_LATE_VALUES;
    const REWRITES: bool = <B::Attribute as Attribute<B>>::REWRITES;
    const REQUIRES: &'static [&'static str] = <B::Attribute as Attribute<B>>::REQUIRES;

    #[inline]
    fn open<'a>(body: &'a Self::Body) -> &'a dyn RuleBody<B>
    where
        B: Backend + 'a,
    {
        <<B as HasAttribute>::Attribute as Attribute<B>>::open(same_body::<B>(body))
    }

    fn inherited(rules: &mut Vec<Entry<Self::Body>>, required: &mut Vec<&'static str>) {
        <B::Attribute as Attribute<B>>::inherited(rules, required);
    }
}

#[doc(hidden)]
pub trait RuleBody<B: Backend + ?Sized>: Sync {
    fn signature(&self) -> Signature;

    fn emit(
        &self,
        backend: &mut B,
        call: &mut Call<'_, '_, B::Ir, B::Value>,
    ) -> Result<(), Fault<B::Error>>;

    /// Tests the field patterns of `position`.
    fn fields(&self, _graph: &B::Ir, _position: usize, _node: IdOf<B>, _swapped: bool) -> bool {
        true
    }

    /// The fields that the patterns of `position` test.
    fn field_values(
        &self,
        _graph: &B::Ir,
        _position: usize,
        _node: IdOf<B>,
        _swapped: bool,
    ) -> FieldValues {
        Vec::new()
    }

    /// The empty array implies `B: 'g`, which a closure over the guard's bindings needs.
    fn guard<'g>(
        &self,
        _backend: &B,
        _site: &Site<'_, 'g, B::Ir>,
        _outlives: [&'g B; 0],
    ) -> Result<Verdict<'g, B>, Missing> {
        Ok(Verdict::Pass)
    }

    fn cost(&self, _backend: &B, _site: &Site<'_, '_, B::Ir>) -> Result<u32, Missing> {
        Ok(1)
    }
}

/// Each field's name, with its value if that can be shown.
#[doc(hidden)]
pub type FieldValues = Vec<(&'static str, Option<String>)>;

/// Why a call failed.
#[doc(hidden)]
#[derive(Debug)]
pub enum Fault<E> {
    Backend(E),
    Missing,
}

impl<E> From<Missing> for Fault<E> {
    fn from(_: Missing) -> Self {
        Self::Missing
    }
}

impl<E> Fault<E> {
    pub fn widen<Wider>(self) -> Fault<Wider>
    where
        E: Into<Wider>,
    {
        match self {
            Self::Backend(error) => Fault::Backend(error.into()),
            Self::Missing => Fault::Missing,
        }
    }
}

#[doc(hidden)]
#[derive(Debug)]
pub struct Entry<Body: ?Sized + 'static> {
    pub declaration: &'static Declaration,
    pub body: &'static Body,
    pub inheritance: usize,
}

/// The rules of one impl block or function, as a `&'static [Entry<Body>]`.
#[doc(hidden)]
pub struct Registration(pub &'static (dyn Any + Sync));

impl fmt::Debug for Registration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Registration")
    }
}

inventory::collect!(Registration);
