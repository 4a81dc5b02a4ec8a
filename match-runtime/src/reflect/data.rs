//! The `Data` trait, and its implementations for standard types.

use std::sync::Arc;

use super::{Literal, Mismatch};

/// A type of data field that can be printed, parsed, copied, compared and hashed.
///
/// Derive it for your own structs and enums. `from_literal` must undo `to_literal`.
pub trait Data: Sized + 'static {
    /// The value as a literal.
    fn to_literal(&self) -> Literal;

    /// The value that `literal` stands for.
    ///
    /// # Errors
    /// If it stands for no value of this type.
    fn from_literal(literal: &Literal) -> Result<Self, Mismatch>;
}

macro_rules! integers {
    ($($ty:ty),*) => {$(
        impl Data for $ty {
            fn to_literal(&self) -> Literal {
                Literal::Int {
                    negative: self.cmp(&0).is_lt(),
                    magnitude: self.abs_diff(0) as u128,
                }
            }

            fn from_literal(literal: &Literal) -> Result<Self, Mismatch> {
                integer(literal).ok_or_else(|| {
                    Mismatch::expected(format!("an integer from {} to {}", Self::MIN, Self::MAX))
                })
            }
        }
    )*};
}

integers!(i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize);

fn integer<T: TryFrom<i128> + TryFrom<u128>>(literal: &Literal) -> Option<T> {
    let &Literal::Int { negative, magnitude } = literal else {
        return None;
    };
    if negative {
        T::try_from(0i128.checked_sub_unsigned(magnitude)?).ok()
    } else {
        T::try_from(magnitude).ok()
    }
}

/// Implements `Data` for a type that one variant of `Literal` holds.
macro_rules! scalar {
    ($ty:ty, $variant:ident, $expected:literal, |$value:ident| $to:expr, |$held:ident| $from:expr) => {
        impl Data for $ty {
            fn to_literal(&self) -> Literal {
                let $value = self;
                Literal::$variant($to)
            }

            fn from_literal(literal: &Literal) -> Result<Self, Mismatch> {
                match literal {
                    Literal::$variant($held) => $from,
                    _ => None,
                }
                .ok_or(Mismatch::expected($expected))
            }
        }
    };
}

scalar!(bool, Bool, "`true` or `false`", |value| *value, |held| Some(*held));
scalar!(f32, F32, "an f32, such as `1.0_f32`", |value| value.to_bits(), |bits| Some(
    f32::from_bits(*bits)
));
scalar!(f64, F64, "an f64, such as `1.0_f64`", |value| value.to_bits(), |bits| Some(
    f64::from_bits(*bits)
));
scalar!(char, Text, "a string of one character", |value| value.to_string(), |text| text
    .parse()
    .ok());
scalar!(String, Text, "a string", |value| value.clone(), |text| Some(text.clone()));
scalar!(Box<str>, Text, "a string", |value| value.to_string(), |text| Some(text.as_str().into()));
scalar!(Arc<str>, Text, "a string", |value| value.to_string(), |text| Some(text.as_str().into()));

fn list<T: Data>(items: &[T]) -> Literal {
    Literal::List(items.iter().map(T::to_literal).collect())
}

fn items<T: Data, C: FromIterator<T>>(literal: &Literal) -> Result<C, Mismatch> {
    match literal {
        Literal::List(items) => items.iter().map(T::from_literal).collect(),
        _ => Err(Mismatch::expected("a list in square brackets")),
    }
}

fn wrong_length(expected: usize) -> Mismatch {
    Mismatch::expected(format!("a list of length {expected}"))
}

macro_rules! sequences {
    ($($ty:ty),*) => {$(
        impl<T: Data> Data for $ty {
            fn to_literal(&self) -> Literal {
                list(self)
            }

            fn from_literal(literal: &Literal) -> Result<Self, Mismatch> {
                items(literal)
            }
        }
    )*};
}

sequences!(Vec<T>, Box<[T]>, Arc<[T]>);

impl<T: Data, const N: usize> Data for [T; N] {
    fn to_literal(&self) -> Literal {
        list(self)
    }

    fn from_literal(literal: &Literal) -> Result<Self, Mismatch> {
        Self::try_from(items::<T, Vec<T>>(literal)?).map_err(|_| wrong_length(N))
    }
}

impl<T: Data> Data for Box<T> {
    fn to_literal(&self) -> Literal {
        T::to_literal(self)
    }

    fn from_literal(literal: &Literal) -> Result<Self, Mismatch> {
        T::from_literal(literal).map(Box::new)
    }
}

impl<T: Data> Data for Option<T> {
    fn to_literal(&self) -> Literal {
        match self {
            Some(value) => Literal::record("Some", [(None, value.to_literal())]),
            None => Literal::word("None"),
        }
    }

    fn from_literal(literal: &Literal) -> Result<Self, Mismatch> {
        if let Some([value]) = literal.fields("Some", [None]) {
            return T::from_literal(value).map(Some);
        }
        let none = literal.fields("None", []).map(|[]| None);
        none.ok_or(Mismatch::expected("`None` or `Some(..)`"))
    }
}

macro_rules! tuple {
    ($length:literal: $($ty:ident $item:ident),*) => {
        impl<$($ty: Data),*> Data for ($($ty,)*) {
            fn to_literal(&self) -> Literal {
                let ($($item,)*) = self;
                Literal::List(vec![$($item.to_literal()),*])
            }

            fn from_literal(literal: &Literal) -> Result<Self, Mismatch> {
                if let Literal::List(items) = literal {
                    if let [$($item),*] = items.as_slice() {
                        return Ok(($($ty::from_literal($item)?,)*));
                    }
                }
                Err(wrong_length($length))
            }
        }
    };
}

tuple!(0:);
tuple!(1: A a);
tuple!(2: A a, B b);
tuple!(3: A a, B b, C c);
tuple!(4: A a, B b, C c, D d);
