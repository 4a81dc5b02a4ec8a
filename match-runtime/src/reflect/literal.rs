//! The value of a data field, as a tree that needs no knowledge of the field's type.

use std::borrow::Cow;

/// The name of a record or of one of its fields.
pub type Name = Cow<'static, str>;

/// A data value. Floats are kept as bits, so a NaN equals itself and `0.0` differs from `-0.0`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Literal {
    /// A truth value.
    Bool(bool),
    /// An integer of any width.
    Int {
        /// Whether it is below zero.
        negative: bool,
        /// Its distance from zero.
        magnitude: u128,
    },
    /// The bits of an `f32`.
    F32(u32),
    /// The bits of an `f64`.
    F64(u64),
    /// A string or a character.
    Text(String),
    /// A vector, an array or a tuple.
    List(Vec<Literal>),
    /// A struct or an enum's variant: its name, and its fields with their names if they have any.
    Record(Name, Vec<(Option<Name>, Literal)>),
}

impl Literal {
    /// A record without fields, such as a unit variant.
    #[must_use]
    pub const fn word(name: &'static str) -> Self {
        Self::Record(Cow::Borrowed(name), Vec::new())
    }

    /// A record of these fields.
    #[must_use]
    pub fn record<const N: usize>(
        name: &'static str,
        fields: [(Option<&'static str>, Self); N],
    ) -> Self {
        Self::Record(name.into(), fields.map(|(name, value)| (name.map(Cow::from), value)).into())
    }

    /// The fields of a record called `name` whose fields are `names`, in that order. Named fields
    /// may be stored in any order. `None` for every other literal.
    #[must_use]
    pub fn fields<const N: usize>(
        &self,
        name: &str,
        names: [Option<&str>; N],
    ) -> Option<[&Literal; N]> {
        let Self::Record(own_name, fields) = self else {
            return None;
        };
        if own_name != name || fields.len() != N {
            return None;
        }
        let mut found = [self; N];
        for (position, wanted) in names.into_iter().enumerate() {
            let candidates = match wanted {
                Some(_) => &fields[..],
                None => &fields[position..=position],
            };
            found[position] = &candidates.iter().find(|(n, _)| n.as_deref() == wanted)?.1;
        }
        Some(found)
    }
}

/// A literal is no value of the type that was asked for.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected {expected}")]
pub struct Mismatch {
    expected: Cow<'static, str>,
}

impl Mismatch {
    /// `expected` completes the sentence "expected ...".
    pub fn expected(expected: impl Into<Cow<'static, str>>) -> Self {
        Self { expected: expected.into() }
    }
}
