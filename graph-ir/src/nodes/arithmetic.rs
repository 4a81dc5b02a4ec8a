//! Constants, and integer and float arithmetic.

use match_runtime::matchable_node;

use crate::{Float, NodeId, Type};

/// An integer constant.
#[matchable_node(shareable)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ConstNode {
    /// `I32` or `I64`.
    pub ty: Type,
    /// The value; an `I32` is sign-extended.
    pub value: i64,
}

impl ConstNode {
    /// The constant of type `ty` with the low bits of `value`.
    #[must_use]
    pub fn new(ty: Type, value: i64) -> Self {
        let value = match ty {
            Type::I32 => i64::from(value as i32),
            _ => value,
        };
        Self { ty, value }
    }
}

/// A float constant.
#[matchable_node(shareable)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FConstNode {
    /// The value, with its type.
    pub value: Float,
}

macro_rules! binary {
    ($($(#[$doc:meta])* $name:ident $($flag:ident)?;)*) => {$(
        $(#[$doc])*
        #[matchable_node(inputs(x, y) $(, $flag)?)]
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct $name {
            /// The type of both operands and of the result.
            pub ty: Type,
            /// The left operand.
            pub x: NodeId,
            /// The right operand.
            pub y: NodeId,
        }
    )*};
}

binary! {
    /// `x + y`.
    AddNode commutative;
    /// `x - y`.
    SubNode;
    /// `x * y`.
    MulNode commutative;
    /// Signed `x / y`. Traps on a zero divisor and on overflow.
    DivSNode writes;
    /// Unsigned `x / y`. Traps on a zero divisor.
    DivUNode writes;
    /// Signed `x % y`. Traps on a zero divisor.
    RemSNode writes;
    /// Unsigned `x % y`. Traps on a zero divisor.
    RemUNode writes;
    /// `x & y`.
    AndNode commutative;
    /// `x | y`.
    OrNode commutative;
    /// `x ^ y`.
    XorNode commutative;
    /// `x << y`.
    ShlNode;
    /// `x >> y`, filling with the sign.
    ShrSNode;
    /// `x >> y`, filling with zeros.
    ShrUNode;
    /// `x` rotated left by `y`.
    RotlNode;
    /// `x` rotated right by `y`.
    RotrNode;
    /// Float `x + y`.
    FAddNode commutative;
    /// Float `x - y`.
    FSubNode;
    /// Float `x * y`.
    FMulNode commutative;
    /// Float `x / y`.
    FDivNode;
    /// The smaller float: NaN if either is, and `-0.0` is below `0.0`.
    FMinNode commutative;
    /// The larger float: NaN if either is, and `0.0` is above `-0.0`.
    FMaxNode commutative;
    /// `x` with the sign of `y`.
    FCopysignNode;
}

macro_rules! unary {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[matchable_node(inputs(x))]
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct $name {
            /// The type of the result.
            pub ty: Type,
            /// The operand.
            pub x: NodeId,
        }
    )*};
}

pub(super) use unary;

unary! {
    /// The number of leading zero bits.
    ClzNode;
    /// The number of trailing zero bits.
    CtzNode;
    /// The number of one bits.
    PopcntNode;
    /// The float with its sign flipped.
    FNegNode;
    /// The float with its sign cleared.
    FAbsNode;
    /// The square root.
    FSqrtNode;
    /// Rounds up.
    FCeilNode;
    /// Rounds down.
    FFloorNode;
    /// Rounds toward zero.
    FTruncNode;
    /// Rounds to the nearest integer, ties to even.
    FNearestNode;
}
