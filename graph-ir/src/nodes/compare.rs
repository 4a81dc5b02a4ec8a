//! Compares, and selection by their result.

use match_runtime::{Mirror, matchable_node, reflect::Data};

use crate::{NodeId, Type};

/// A relation between two integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Data)]
pub enum Cond {
    /// `==`
    Eq,
    /// `!=`
    Ne,
    /// Signed `<`
    LtS,
    /// Signed `<=`
    LeS,
    /// Signed `>`
    GtS,
    /// Signed `>=`
    GeS,
    /// Unsigned `<`
    LtU,
    /// Unsigned `<=`
    LeU,
    /// Unsigned `>`
    GtU,
    /// Unsigned `>=`
    GeU,
}

impl Cond {
    /// The relation that holds exactly when this one does not.
    #[must_use]
    pub const fn negated(self) -> Self {
        match self {
            Self::Eq => Self::Ne,
            Self::Ne => Self::Eq,
            Self::LtS => Self::GeS,
            Self::LeS => Self::GtS,
            Self::GtS => Self::LeS,
            Self::GeS => Self::LtS,
            Self::LtU => Self::GeU,
            Self::LeU => Self::GtU,
            Self::GtU => Self::LeU,
            Self::GeU => Self::LtU,
        }
    }
}

impl Mirror for Cond {
    fn mirror(&self) -> Option<Self> {
        Some(match self {
            Self::Eq | Self::Ne => *self,
            Self::LtS => Self::GtS,
            Self::LeS => Self::GeS,
            Self::GtS => Self::LtS,
            Self::GeS => Self::LeS,
            Self::LtU => Self::GtU,
            Self::LeU => Self::GeU,
            Self::GtU => Self::LtU,
            Self::GeU => Self::LeU,
        })
    }
}

/// A relation between two floats. Only `Ne` holds if either is NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Data)]
pub enum FCond {
    /// `==`
    Eq,
    /// `!=`
    Ne,
    /// `<`
    Lt,
    /// `<=`
    Le,
    /// `>`
    Gt,
    /// `>=`
    Ge,
}

impl Mirror for FCond {
    fn mirror(&self) -> Option<Self> {
        Some(match self {
            Self::Eq | Self::Ne => *self,
            Self::Lt => Self::Gt,
            Self::Le => Self::Ge,
            Self::Gt => Self::Lt,
            Self::Ge => Self::Le,
        })
    }
}

macro_rules! compare {
    ($(#[$doc:meta])* $name:ident, $cond:ident) => {
        $(#[$doc])*
        #[matchable_node(inputs(x, y), mirror = cond)]
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct $name {
            /// The type of both operands.
            pub ty: Type,
            /// The relation that is tested.
            pub cond: $cond,
            /// The left operand.
            pub x: NodeId,
            /// The right operand.
            pub y: NodeId,
        }
    };
}

compare! {
    /// Compares two integers, and gives an `I32` that is 1 or 0.
    CmpNode, Cond
}

compare! {
    /// Compares two floats, and gives an `I32` that is 1 or 0.
    FCmpNode, FCond
}

/// `x` if `cond` is not zero, and otherwise `y`.
#[matchable_node(inputs(cond, x, y))]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SelectNode {
    /// The type of `x`, `y` and the result.
    pub ty: Type,
    /// An integer.
    pub cond: NodeId,
    /// The result if `cond` is not zero.
    pub x: NodeId,
    /// The result if `cond` is zero.
    pub y: NodeId,
}
