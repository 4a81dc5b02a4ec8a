//! The arithmetic on constants that all three simplifiers share.

use graph_ir::nodes::{ConstNode, Width};
use shapes::Op;

/// The operations that are simplified.
pub const OPERATIONS: [Op; 7] = [Op::Add, Op::Sub, Op::Mul, Op::And, Op::Or, Op::Xor, Op::Shl];

#[inline]
pub fn fold(op: Op, a: &ConstNode, b: &ConstNode) -> ConstNode {
    let (x, y) = (a.value, b.value);
    let value = match op {
        Op::Add => x.wrapping_add(y),
        Op::Sub => x.wrapping_sub(y),
        Op::Mul => x.wrapping_mul(y),
        Op::And => x & y,
        Op::Or => x | y,
        Op::Xor => x ^ y,
        Op::Shl => x << (y as u32 % Width::of(a.ty).bits()),
        _ => unreachable!("{op:?} is not one of the operations"),
    };
    ConstNode::new(a.ty, value)
}

/// The `n` for which a positive constant is 2ⁿ.
#[inline]
pub fn exponent(k: &ConstNode) -> Option<ConstNode> {
    (k.value > 0 && k.value.count_ones() == 1).then(|| ConstNode::new(k.ty, k.value.ilog2().into()))
}
