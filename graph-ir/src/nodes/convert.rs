//! Conversions between types.

use match_runtime::matchable_node;

use super::{Width, arithmetic::unary};
use crate::{NodeId, Type};

unary! {
    /// The low half of an `I64`.
    WrapNode;
    /// An `F32` as an `F64`.
    PromoteNode;
    /// An `F64` rounded to an `F32`.
    DemoteNode;
    /// The same bits as another type of the same width.
    BitcastNode;
}

/// The low bits of an integer, extended.
#[matchable_node(inputs(x))]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ExtendNode {
    /// The type of the result.
    pub ty: Type,
    /// How many low bits of `x` count.
    pub from: Width,
    /// Whether to fill with the sign, and not with zeros.
    pub signed: bool,
    /// The operand, of either integer type that has that many bits.
    pub x: NodeId,
}

macro_rules! numeric {
    ($($(#[$doc:meta])* $name:ident $($flag:ident)?;)*) => {$(
        $(#[$doc])*
        #[matchable_node(inputs(x) $(, $flag)?)]
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct $name {
            /// The type of the result.
            pub ty: Type,
            /// The type of the operand.
            pub from: Type,
            /// Whether the integer is signed.
            pub signed: bool,
            /// The operand.
            pub x: NodeId,
        }
    )*};
}

numeric! {
    /// A float rounded toward zero. Traps on NaN and on a value out of range.
    FloatToIntNode writes;
    /// A float rounded toward zero and clamped to the range; NaN gives zero.
    FloatToIntSatNode;
    /// An integer rounded to the nearest float.
    IntToFloatNode;
}
