//! The calling convention: what a parameter's type asks for, and what a return type gives.
//!
//! The blanket implementations would overlap, so each has a marker type that rustc infers.

use std::marker::PhantomData;

use super::body::Fault;
use super::call::Call;
use super::site::Missing;
use super::{Backend, Handle, IdOf, Operand};
use crate::facts::{Def, HOLE};
use crate::rule::{OperandType, Output, ParameterKind};

type CallOf<'a, 'g, B> = Call<'a, 'g, <B as Backend>::Ir, <B as Backend>::Value>;

#[derive(Debug)]
pub struct AsValue;
#[derive(Debug)]
pub struct AsOperand;
#[derive(Debug)]
pub struct AsOther;
#[derive(Debug)]
pub struct AsHole<Marker>(PhantomData<Marker>);
#[derive(Debug)]
pub struct AsResult<Marker>(PhantomData<Marker>);

#[doc(hidden)]
#[diagnostic::on_unimplemented(
    message = "a rule of `{B}` cannot take a capture as `{Self}`",
    label = "not the backend's value type, an operand type or a `Handle`",
    note = "to read a node, give it a type in the pattern and take a reference, as in `Const=k` and `k: &ConstNode`",
    note = "for the id of a capture `x`, name the parameter `x_id`; only a list, `args..`, is taken as a `Vec`",
    note = "to make an operand type, write `impl<B> Operand<B> for YourType {{}}`"
)]
pub trait Param<B: Backend + ?Sized, Marker>: Sized {
    fn kind() -> ParameterKind;

    fn of(call: &mut CallOf<'_, '_, B>, def: Def) -> Result<Self, Missing>;

    /// Operands wait on a stack, so parameters are taken from the last to the first.
    #[inline]
    fn at(call: &mut CallOf<'_, '_, B>, position: usize) -> Result<Self, Missing> {
        Self::of(call, call.site.slots[position])
    }

    fn one(call: &mut CallOf<'_, '_, B>, parameter: usize) -> Result<Self, Missing> {
        Self::optional(call, parameter)?.ok_or(Missing)
    }

    fn optional(call: &mut CallOf<'_, '_, B>, parameter: usize) -> Result<Option<Self>, Missing> {
        let mut defs = call.edges(parameter).iter().filter(|&&def| def != HOLE);
        defs.next().map(|&def| Self::of(call, def)).transpose()
    }

    fn all(call: &mut CallOf<'_, '_, B>, parameter: usize) -> Result<Vec<Self>, Missing> {
        let defs = call.edges(parameter).iter().filter(|&&def| def != HOLE);
        defs.map(|&def| Self::of(call, def)).collect()
    }

    /// Takes back a list that the method has only borrowed.
    #[inline]
    fn recycle(_call: &mut CallOf<'_, '_, B>, _list: Vec<Self>) {}
}

#[diagnostic::do_not_recommend]
impl<B: Backend + ?Sized> Param<B, AsValue> for B::Value {
    fn kind() -> ParameterKind {
        ParameterKind::Value
    }

    #[inline]
    fn of(call: &mut CallOf<'_, '_, B>, def: Def) -> Result<Self, Missing> {
        call.value(def).ok_or(Missing)
    }

    fn all(call: &mut CallOf<'_, '_, B>, parameter: usize) -> Result<Vec<Self>, Missing> {
        let mut all = std::mem::take(&mut call.spare);
        for &def in call.edges(parameter) {
            match call.value(def) {
                Some(value) => all.push(value),
                None if def == HOLE => {}
                None => return Err(Missing),
            }
        }
        Ok(all)
    }

    #[inline]
    fn recycle(call: &mut CallOf<'_, '_, B>, mut list: Vec<Self>) {
        list.clear();
        call.spare = list;
    }
}

#[diagnostic::do_not_recommend]
impl<B: Backend + ?Sized, T: Operand<B::Sized>> Param<B, AsOperand> for T {
    fn kind() -> ParameterKind {
        ParameterKind::Operand(OperandType::of::<T>())
    }

    #[inline]
    fn of(call: &mut CallOf<'_, '_, B>, _: Def) -> Result<Self, Missing> {
        call.operands.stack()?.pop().ok_or(Missing)
    }

    #[inline]
    fn at(call: &mut CallOf<'_, '_, B>, _: usize) -> Result<Self, Missing> {
        call.operands.stack()?.pop().ok_or(Missing)
    }

    fn all(call: &mut CallOf<'_, '_, B>, parameter: usize) -> Result<Vec<Self>, Missing> {
        let count = call.edges(parameter).iter().filter(|&&def| def != HOLE).count();
        let stack = call.operands.stack()?;
        Ok(stack.split_off(stack.len().checked_sub(count).ok_or(Missing)?))
    }
}

#[diagnostic::do_not_recommend]
impl<B: Backend + ?Sized> Param<B, AsOther> for Handle<IdOf<B>> {
    fn kind() -> ParameterKind {
        ParameterKind::Handle
    }

    #[inline]
    fn of(call: &mut CallOf<'_, '_, B>, def: Def) -> Result<Self, Missing> {
        Ok(call.facts.id(def).into())
    }
}

/// The element of a list that is taken as `Vec<Option<T>>`. That may be the backend's own type, or
/// else `None` is a hole.
#[doc(hidden)]
#[diagnostic::on_unimplemented(
    message = "a rule of `{B}` cannot take the elements of a list as `{Self}`",
    label = "not an `Option` of the backend's value type, an operand type or a `Handle`"
)]
pub trait Element<B: Backend + ?Sized, Marker>: Sized {
    fn kind() -> ParameterKind;

    fn all(call: &mut CallOf<'_, '_, B>, parameter: usize) -> Result<Vec<Self>, Missing>;

    fn recycle(_call: &mut CallOf<'_, '_, B>, _list: Vec<Self>) {}
}

#[diagnostic::do_not_recommend]
impl<B: Backend + ?Sized, M, T: Param<B, M>> Element<B, (M,)> for T {
    fn kind() -> ParameterKind {
        T::kind()
    }

    fn all(call: &mut CallOf<'_, '_, B>, parameter: usize) -> Result<Vec<Self>, Missing> {
        T::all(call, parameter)
    }
}

#[diagnostic::do_not_recommend]
impl<B: Backend + ?Sized, M, T: Param<B, M>> Element<B, AsHole<M>> for Option<T> {
    fn kind() -> ParameterKind {
        T::kind()
    }

    fn all(call: &mut CallOf<'_, '_, B>, parameter: usize) -> Result<Vec<Self>, Missing> {
        let mut values = T::all(call, parameter)?.into_iter();
        let element = |&def: &Def| if def == HOLE { None } else { values.next() };
        Ok(call.edges(parameter).iter().map(element).collect())
    }
}

#[doc(hidden)]
#[diagnostic::on_unimplemented(
    message = "this parameter receives a node's id, not a `{Self}`",
    label = "expected `{Id}` or `Handle<{Id}>`",
    note = "a name that ends in `_id` takes an id; a root, a provided node and `consumer` have no value yet, but can be taken by reference"
)]
pub trait FromId<Id> {
    fn from_id(id: Id) -> Self;
}

#[diagnostic::do_not_recommend]
impl<Id> FromId<Id> for Id {
    #[inline]
    fn from_id(id: Id) -> Self {
        id
    }
}

#[diagnostic::do_not_recommend]
impl<Id> FromId<Id> for Handle<Id> {
    #[inline]
    fn from_id(id: Id) -> Self {
        id.into()
    }
}

#[doc(hidden)]
#[diagnostic::on_unimplemented(
    message = "a rule of `{B}` cannot return `{Self}`",
    label = "not the backend's value type or an operand type",
    note = "a rule returns a value, a tuple, array or `Vec` of values, an operand type, or `()`",
    note = "it may wrap that in a `Result`, whose error converts into the `type Error` of `impl Backend for {B}`",
    note = "it cannot decline with `None`: give it a guard, `when = ...`",
    note = "to make an operand type, write `impl<B> Operand<B> for YourType {{}}`"
)]
pub trait Return<B: Backend + ?Sized, Marker> {
    fn output() -> Output;

    fn deliver(self, call: &mut CallOf<'_, '_, B>) -> Result<(), Fault<B::Error>>;
}

/// Implements `Return` for a type that holds `$count` values.
macro_rules! returns_values {
    ([$($generics:tt)*] $marker:ty, $ty:ty, $count:expr, |$this:ident| $values:expr) => {
        #[diagnostic::do_not_recommend]
        impl<B: Backend + ?Sized, $($generics)*> Return<B, $marker> for $ty {
            fn output() -> Output {
                Output::Values($count)
            }

            #[inline]
            fn deliver(self, call: &mut CallOf<'_, '_, B>) -> Result<(), Fault<B::Error>> {
                let $this = self;
                call.give($values);
                Ok(())
            }
        }
    };
}

returns_values!([] AsValue, B::Value, Some(1), |value| [value]);
returns_values!([] AsOther, (), Some(0), |_unit| None);
returns_values!([] AsOther, (B::Value, B::Value), Some(2), |pair| <[_; 2]>::from(pair));
returns_values!([] AsOther, (B::Value, B::Value, B::Value), Some(3), |triple| <[_; 3]>::from(triple));
returns_values!([const N: usize] AsOther, [B::Value; N], Some(N), |values| values);
returns_values!([] AsOther, Vec<B::Value>, None, |values| values);

#[diagnostic::do_not_recommend]
impl<B: Backend + ?Sized, T: Operand<B::Sized>> Return<B, AsOperand> for T {
    fn output() -> Output {
        Output::Operand(OperandType::of::<T>())
    }

    #[inline]
    fn deliver(self, call: &mut CallOf<'_, '_, B>) -> Result<(), Fault<B::Error>> {
        call.operands.stack()?.push(self);
        Ok(())
    }
}

#[diagnostic::do_not_recommend]
impl<B, M, T, E> Return<B, AsResult<M>> for Result<T, E>
where
    B: Backend + ?Sized,
    T: Return<B, M>,
    E: Into<B::Error>,
{
    fn output() -> Output {
        T::output()
    }

    #[inline]
    fn deliver(self, call: &mut CallOf<'_, '_, B>) -> Result<(), Fault<B::Error>> {
        self.map_err(|error| Fault::Backend(error.into()))?.deliver(call)
    }
}
