//! The operations that a field's type supports, found at compile time.
//!
//! An inherent constant of [`Probe`] exists only if its bound holds, and then shadows the `None` of
//! [`Lacks`]. So a type that implements nothing still compiles.

use std::any::{Any, TypeId, type_name};
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::ops::DerefMut;

use super::{BoxedNode, Data, Literal, Mismatch, Reflect};

pub type Boxed = Box<dyn Any>;
type CloneFn = fn(&dyn Any) -> Option<Boxed>;
type EqFn = fn(&dyn Any, &dyn Any) -> bool;
type HashFn = fn(&dyn Any, &mut dyn Hasher);

#[derive(Clone, Copy, Debug)]
pub struct FieldType {
    pub items: ItemOps,
    pub name: fn() -> &'static str,
    pub data: Option<DataOps>,
    pub clone: Option<CloneFn>,
    pub eq: Option<EqFn>,
    pub hash: Option<HashFn>,
    pub is_shareable: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct DataOps {
    pub read: fn(&dyn Any) -> Option<Literal>,
    pub build: fn(&Literal) -> Result<Boxed, Mismatch>,
}

/// Sees a field as a list. A type that is no list is its own only item.
#[derive(Clone, Copy, Debug)]
pub struct ItemOps {
    pub item_type: fn() -> TypeId,
    pub is_list: bool,
    pub get: fn(&dyn Any, usize) -> Option<&dyn Any>,
    pub get_mut: fn(&mut dyn Any, usize) -> Option<&mut dyn Any>,
    /// Takes a `Vec` of items.
    pub collect: fn(Boxed) -> Option<Boxed>,
}

/// Makes the `ItemOps` of `$list`, given how it lends and collects items of type `$item`.
macro_rules! item_ops {
    ($list:ty, $item:ty, $is_list:literal, $slice:expr, $slice_mut:expr, $collect:expr) => {
        ItemOps {
            item_type: TypeId::of::<$item>,
            is_list: $is_list,
            get: |list, index| Some($slice(list.downcast_ref::<$list>()?).get(index)?),
            get_mut: |list, index| Some($slice_mut(list.downcast_mut::<$list>()?).get_mut(index)?),
            collect: |items| {
                let list: Option<$list> = $collect(*items.downcast::<Vec<$item>>().ok()?);
                Some(Box::new(list?))
            },
        }
    };
}

fn at_most_one<T>(mut items: Vec<T>) -> Option<Option<T>> {
    (items.len() <= 1).then(|| items.pop())
}

#[derive(Debug)]
pub struct Probe<T>(PhantomData<T>);

pub trait Lacks<T: 'static> {
    const OPTION: Option<ItemOps> = None;
    const ARRAY: Option<ItemOps> = None;
    const LIST: Option<ItemOps> = None;
    const DATA: Option<DataOps> = None;
    const CLONE: Option<CloneFn> = None;
    const EQ: Option<EqFn> = None;
    const HASH: Option<HashFn> = None;
    const IS_SHAREABLE: bool = false;
    const BOX: Option<fn(T) -> BoxedNode> = None;

    /// These two have no inherent rival, so the trait's import is never unused.
    const NAME: fn() -> &'static str = type_name::<T>;
    const SINGLE: ItemOps =
        item_ops!(T, T, false, std::slice::from_ref, std::slice::from_mut, |items| {
            at_most_one(items).flatten()
        });
}

impl<T: 'static> Lacks<T> for Probe<T> {}

impl<T: 'static> Probe<Option<T>> {
    pub const OPTION: Option<ItemOps> =
        Some(item_ops!(Option<T>, T, true, Option::as_slice, Option::as_mut_slice, at_most_one));
}

impl<T: 'static, const N: usize> Probe<[T; N]> {
    pub const ARRAY: Option<ItemOps> =
        Some(item_ops!([T; N], T, true, <[T; N]>::as_slice, <[T; N]>::as_mut_slice, |items| {
            <[T; N]>::try_from(items).ok()
        }));
}

impl<T: 'static, L: DerefMut<Target = [T]> + FromIterator<T> + 'static> Probe<L> {
    pub const LIST: Option<ItemOps> =
        Some(item_ops!(L, T, true, L::deref, L::deref_mut, |items| Some(L::from_iter(items))));
}

impl<T: Data> Probe<T> {
    pub const DATA: Option<DataOps> = Some(DataOps {
        read: |value| value.downcast_ref().map(T::to_literal),
        build: |literal| Ok(Box::new(T::from_literal(literal)?)),
    });
}

impl<T: Clone + 'static> Probe<T> {
    pub const CLONE: Option<CloneFn> =
        Some(|value| Some(Box::new(T::clone(value.downcast_ref()?))));
}

impl<T: PartialEq + 'static> Probe<T> {
    pub const EQ: Option<EqFn> = Some(|a, b| a.downcast_ref::<T>() == b.downcast_ref::<T>());
}

impl<T: Eq + Hash + 'static> Probe<T> {
    pub const HASH: Option<HashFn> =
        Some(|value, mut state| value.downcast_ref::<T>().hash(&mut state));
}

impl<T: Send + Sync> Probe<T> {
    pub const IS_SHAREABLE: bool = true;
}

impl<T: Reflect + Send + Sync> Probe<T> {
    pub const BOX: Option<fn(T) -> BoxedNode> = Some(|node| Box::new(node));
}

impl ItemOps {
    #[must_use]
    pub const fn or(self, lists: [Option<Self>; 3]) -> Self {
        match lists {
            [Some(list), _, _] | [_, Some(list), _] | [_, _, Some(list)] => list,
            _ => self,
        }
    }
}

/// The `FieldType` of a type. `Lacks` must be in scope.
#[doc(hidden)]
#[macro_export]
macro_rules! __field_type {
    ($probe:ty) => {
        $crate::reflect::__private::FieldType {
            items: <$probe>::SINGLE.or([<$probe>::OPTION, <$probe>::ARRAY, <$probe>::LIST]),
            name: <$probe>::NAME,
            data: <$probe>::DATA,
            clone: <$probe>::CLONE,
            eq: <$probe>::EQ,
            hash: <$probe>::HASH,
            is_shareable: <$probe>::IS_SHAREABLE,
        }
    };
}
