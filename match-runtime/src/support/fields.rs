//! How field patterns reach a node's fields.
//!
//! Generated code is the same for every node type. An inherent method, where one applies, hides the
//! one of that name in [`fallbacks`].

use std::any::Any;

/// A field of an enum's variant, in its place.
#[derive(Debug)]
pub struct Lent<'a, T>(pub &'a T);

/// A field, which may be [`Lent`].
#[derive(Debug)]
pub struct FieldOf<'a, T>(pub &'a T);

impl<'a, T> FieldOf<'a, Lent<'_, T>> {
    #[inline(always)]
    pub fn get(self) -> &'a T {
        self.0.0
    }
}

/// What a field pattern binds. A reference becomes an owned value, since a view does not last.
#[derive(Debug)]
pub struct Bound<'a, T: ?Sized>(pub &'a T);

impl<T: ToOwned + ?Sized> Bound<'_, &T> {
    #[inline]
    pub fn owned(self) -> T::Owned {
        (**self.0).to_owned()
    }
}

/// What a pattern's code returns from inside a node. A test's `()` needs no memory.
pub type Answer = Option<Box<dyn Any>>;

pub fn boxed<T: 'static>(value: Option<T>) -> Answer {
    Some(Box::new(value?))
}

pub fn unboxed<T: 'static>(answer: Answer) -> Option<T> {
    Some(*answer?.downcast().ok()?)
}

pub mod fallbacks {
    pub use super::super::probe::NotShown as _;
    pub use traits::{Copied as _, Held as _, Inspected as _};

    mod traits {
        use super::super::{Bound, FieldOf};
        use crate::node::{Node, NodeType};

        pub trait Inspected: NodeType {
            #[inline(always)]
            fn __inspect<Id, T>(
                node: &impl Node<Id>,
                swapped: bool,
                read: impl FnOnce(&Self) -> Option<T>,
            ) -> Option<T> {
                read(&*Self::view(node, swapped)?)
            }
        }

        impl<T: NodeType> Inspected for T {}

        pub trait Held<'a, T> {
            fn get(self) -> &'a T;
        }

        impl<'a, T> Held<'a, T> for FieldOf<'a, T> {
            #[inline(always)]
            fn get(self) -> &'a T {
                self.0
            }
        }

        pub trait Copied<T: ?Sized> {
            fn owned(self) -> T::Owned
            where
                T: ToOwned;
        }

        impl<T: ?Sized> Copied<T> for Bound<'_, T> {
            #[inline]
            fn owned(self) -> T::Owned
            where
                T: ToOwned,
            {
                self.0.to_owned()
            }
        }
    }
}
