//! Compares and hashes nodes by their class and data, leaving their edges aside.

use std::any::Any;
use std::fmt::{self, Debug};
use std::hash::{Hash, Hasher};

use super::{Field, FieldKind, Node};
use crate::reflect::{Data, Literal};

/// A copy of a node's class and data fields. Floats compare by their bits.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct DataKey {
    /// The class's address.
    class: usize,
    parts: Vec<Part>,
}

impl DataKey {
    /// `None` if the node equals no other: it has regions, data among its edges, or data that
    /// cannot be compared.
    ///
    /// A field can be compared if its type is `Data`, or `Clone` and `Eq`, or `Clone`, `PartialEq`
    /// and `Debug`, or a reference to such a type.
    pub fn of<Id>(node: &(impl Node<Id> + ?Sized)) -> Option<Self> {
        let class = node.class();
        let address = std::ptr::from_ref(class).addr();
        let has = |kind| class.fields().iter().any(|field| field.kind() == kind);
        if has(FieldKind::Region) || class.edges().iter().any(Field::holds_data) {
            return None;
        }
        if !has(FieldKind::Data) {
            return Some(Self { class: address, parts: Vec::new() });
        }
        let mut query = DataQuery(None);
        node.copy_to(&mut query);
        Some(Self { class: address, parts: query.0? })
    }
}

/// Whether two nodes have the same class and equal data, as [`DataKey`] compares them.
pub fn same_data<Id>(a: &(impl Node<Id> + ?Sized), b: &(impl Node<Id> + ?Sized)) -> bool {
    a.class() == b.class() && DataKey::of(a).is_some_and(|key| Some(key) == DataKey::of(b))
}

/// Travels through [`Node::copy_to`], which every wrapper forwards.
#[derive(Debug)]
pub struct DataQuery(Option<Vec<Part>>);

impl DataQuery {
    /// Takes the value of each data field, or `None` for one that cannot be compared.
    pub fn answer(&mut self, parts: &mut [Option<Part>]) {
        self.0 = parts.iter_mut().map(Option::take).collect();
    }
}

/// The value of one data field.
#[derive(Debug, PartialEq, Eq, Hash)]
pub enum Part {
    Literal(Literal),
    Opaque(Opaque),
}

/// A value that is compared by its own `==`.
pub struct Opaque {
    value: Box<dyn Any>,
    eq: fn(&dyn Any, &dyn Any) -> bool,
    /// What else must agree, and all that is hashed.
    digest: Literal,
}

fn opaque<T: PartialEq + 'static>(value: T, digest: Literal) -> Option<Part> {
    let eq = |a: &dyn Any, b: &dyn Any| a.downcast_ref::<T>() == b.downcast_ref::<T>();
    // A value that holds a NaN differs from itself, which no key may.
    eq(&value, &value).then(|| Part::Opaque(Opaque { value: Box::new(value), eq, digest }))
}

impl PartialEq for Opaque {
    fn eq(&self, other: &Self) -> bool {
        self.digest == other.digest && (self.eq)(&*self.value, &*other.value)
    }
}

impl Eq for Opaque {}

impl Hash for Opaque {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.digest.hash(state);
    }
}

impl Debug for Opaque {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.digest.fmt(f)
    }
}

/// `(&&&&&&Keyed(field)).__part()` takes the first way that the field's type supports, since method
/// lookup sheds one reference at a time.
#[doc(hidden)]
pub mod ways {
    use std::hash::BuildHasher;

    use rustc_hash::FxBuildHasher;

    use super::{Data, Debug, Hash, Literal, Part, opaque};

    #[derive(Debug)]
    pub struct Keyed<'a, T: ?Sized>(pub &'a T);

    macro_rules! ways {
        ($($name:ident for $ty:ty where [$($bounds:tt)*] |$value:ident| $part:expr;)*) => {$(
            pub trait $name {
                fn __part(&self) -> Option<Part>;
            }

            impl<T: $($bounds)*> $name for $ty {
                fn __part(&self) -> Option<Part> {
                    let $value: &T = self.0;
                    $part
                }
            }
        )*};
    }

    ways! {
        ByData for &&&&&Keyed<'_, T> where [Data]
            |value| Some(Part::Literal(value.to_literal()));
        ByOwnedData for &&&&Keyed<'_, T> where [?Sized + ToOwned<Owned: Data>]
            |value| Some(Part::Literal(value.to_owned().to_literal()));
        ByHash for &&&Keyed<'_, T> where [?Sized + Hash + ToOwned<Owned: Eq + 'static>]
            |value| opaque(value.to_owned(), FxBuildHasher.hash_one(value).to_literal());
        ByEq for &&Keyed<'_, T> where [?Sized + ToOwned<Owned: Eq + 'static>]
            |value| opaque(value.to_owned(), Literal::Bool(true));
        // The type may hold a float, and only its text tells `0.0` from `-0.0`.
        ByText for &Keyed<'_, T> where [?Sized + Debug + ToOwned<Owned: PartialEq + 'static>]
            |value| opaque(value.to_owned(), Literal::Text(format!("{value:?}")));
        ByNothing for Keyed<'_, T> where [?Sized] |_value| None;
    }
}
