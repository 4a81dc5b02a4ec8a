//! The arithmetic that all three simplifiers share.

use match_runtime::node_group;
use plain_ir::ir::*;

/// The operations that are simplified.
#[node_group(fields(ty: Type))]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Alu {
    Add,
    Sub,
    Mul,
    And,
    Or,
    Xor,
    Shl,
}

impl Alu {
    /// The kind, type and inputs of an operation that is simplified.
    #[inline(always)]
    pub fn of(op: &Op) -> Option<(Self, Type, Id, Id)> {
        Some(match *op {
            Op::Add { ty, x, y } => (Self::Add, ty, x, y),
            Op::Sub { ty, x, y } => (Self::Sub, ty, x, y),
            Op::Mul { ty, x, y } => (Self::Mul, ty, x, y),
            Op::And { ty, x, y } => (Self::And, ty, x, y),
            Op::Or { ty, x, y } => (Self::Or, ty, x, y),
            Op::Xor { ty, x, y } => (Self::Xor, ty, x, y),
            Op::Shl { ty, x, y } => (Self::Shl, ty, x, y),
            _ => return None,
        })
    }

    #[inline]
    pub fn swaps(self) -> bool {
        !matches!(self, Self::Sub | Self::Shl)
    }

    /// A constant of 32 bits is held with its sign extended.
    #[inline]
    pub fn fold(self, ty: Type, x: i64, y: i64) -> i64 {
        let value = match self {
            Self::Add => x.wrapping_add(y),
            Self::Sub => x.wrapping_sub(y),
            Self::Mul => x.wrapping_mul(y),
            Self::And => x & y,
            Self::Or => x | y,
            Self::Xor => x ^ y,
            Self::Shl => x << (y & if ty == Type::I32 { 31 } else { 63 }),
        };
        if ty == Type::I32 { i64::from(value as i32) } else { value }
    }
}
