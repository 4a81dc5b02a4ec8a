//! The types of values, and values that are known.

use std::fmt;

use match_runtime::reflect::{Data, Literal, Mismatch};

/// The type of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Type {
    /// A 32-bit integer; operations say whether it is signed.
    I32,
    /// A 64-bit integer; operations say whether it is signed.
    I64,
    /// An IEEE 754 single.
    F32,
    /// An IEEE 754 double.
    F64,
    /// A value that only your own nodes understand, such as a tensor.
    Opaque,
}

impl Type {
    const ALL: [Self; 5] = [Self::I32, Self::I64, Self::F32, Self::F64, Self::Opaque];

    /// Whether this is `F32` or `F64`.
    #[must_use]
    pub const fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    const fn name(self) -> &'static str {
        match self {
            Self::I32 => "i32",
            Self::I64 => "i64",
            Self::F32 => "f32",
            Self::F64 => "f64",
            Self::Opaque => "opaque",
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl Data for Type {
    fn to_literal(&self) -> Literal {
        Literal::word(self.name())
    }

    fn from_literal(literal: &Literal) -> Result<Self, Mismatch> {
        let found = Self::ALL.into_iter().find(|ty| ty.to_literal() == *literal);
        found.ok_or(Mismatch::expected("a type: i32, i64, f32, f64 or opaque"))
    }
}

/// A float of either width. Two are equal if their bits are.
#[derive(Clone, Copy, Debug)]
pub enum Float {
    /// A single.
    F32(f32),
    /// A double.
    F64(f64),
}

impl Float {
    /// Its bits, zero-extended.
    #[must_use]
    pub fn bits(self) -> u64 {
        Value::from(self).bits()
    }

    /// Its type.
    #[must_use]
    pub fn ty(self) -> Type {
        Value::from(self).ty()
    }
}

impl PartialEq for Float {
    fn eq(&self, other: &Self) -> bool {
        Value::from(*self) == Value::from(*other)
    }
}

impl Eq for Float {}

impl Data for Float {
    fn to_literal(&self) -> Literal {
        match self {
            Self::F32(value) => value.to_literal(),
            Self::F64(value) => value.to_literal(),
        }
    }

    fn from_literal(literal: &Literal) -> Result<Self, Mismatch> {
        let single = f32::from_literal(literal).map(Self::F32);
        single
            .or_else(|_| f64::from_literal(literal).map(Self::F64))
            .map_err(|_| Mismatch::expected("a float, such as `1.0_f32` or `1.0_f64`"))
    }
}

/// A number with its type. Two are equal if their types and bits are.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Value {
    /// A value of [`Type::I32`].
    I32(i32),
    /// A value of [`Type::I64`].
    I64(i64),
    /// A value of [`Type::F32`].
    F32(f32),
    /// A value of [`Type::F64`].
    F64(f64),
}

impl Value {
    /// The value of type `ty` made of the low bits of `bits`; `None` for [`Type::Opaque`].
    #[must_use]
    pub fn from_bits(ty: Type, bits: u64) -> Option<Self> {
        match ty {
            Type::I32 => Some(Self::I32(bits as i32)),
            Type::I64 => Some(Self::I64(bits as i64)),
            Type::F32 => Some(Self::F32(f32::from_bits(bits as u32))),
            Type::F64 => Some(Self::F64(f64::from_bits(bits))),
            Type::Opaque => None,
        }
    }

    /// Its bits, zero-extended.
    #[must_use]
    pub fn bits(self) -> u64 {
        match self {
            Self::I32(value) => (value as u32).into(),
            Self::I64(value) => value as u64,
            Self::F32(value) => value.to_bits().into(),
            Self::F64(value) => value.to_bits(),
        }
    }

    /// Its type.
    #[must_use]
    pub fn ty(self) -> Type {
        match self {
            Self::I32(_) => Type::I32,
            Self::I64(_) => Type::I64,
            Self::F32(_) => Type::F32,
            Self::F64(_) => Type::F64,
        }
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.ty() == other.ty() && self.bits() == other.bits()
    }
}

impl Eq for Value {}

macro_rules! value_from {
    ($($ty:ty => $variant:ident),*) => {$(
        impl From<$ty> for Value {
            fn from(value: $ty) -> Self {
                Self::$variant(value)
            }
        }
    )*};
}

value_from!(i32 => I32, i64 => I64, f32 => F32, f64 => F64);

impl From<Float> for Value {
    fn from(value: Float) -> Self {
        match value {
            Float::F32(value) => Self::F32(value),
            Float::F64(value) => Self::F64(value),
        }
    }
}
