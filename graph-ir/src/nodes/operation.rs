//! What the arithmetic nodes compute, by class. Operands are bits, zero-extended.

use std::sync::LazyLock;

use match_runtime::{NodeClass, NodeType};
use rustc_hash::FxHashMap;

use super::TrapCode::{self, DivisionByZero, IntegerOverflow};
use super::arithmetic::*;

/// An operation whose operands and result all have one type.
#[derive(Clone, Copy)]
pub(crate) enum Operation {
    /// Takes two operands, the second of which may be absent and zero, and their width in bits.
    Integer(fn(u64, u64, u32) -> Result<u64, TrapCode>),
    /// A double has more than twice a single's precision, so this rounds singles correctly too.
    Float(fn(f64, f64) -> f64),
    /// Takes two floats' bits and the mask of the sign bit. It keeps a NaN's payload.
    Sign(fn(u64, u64, u64) -> u64),
}

/// The low `width` bits as a signed number.
pub(crate) fn signed(bits: u64, width: u32) -> i64 {
    (bits << (64 - width)) as i64 >> (64 - width)
}

fn count(amount: u64, width: u32) -> u32 {
    amount as u32 % width
}

fn rotate_left(x: u64, amount: u64, width: u32) -> u64 {
    x << count(amount, width) | x >> count(amount.wrapping_neg(), width)
}

fn divide_signed(x: u64, y: u64, width: u32) -> Result<u64, TrapCode> {
    let (x, y) = (i128::from(signed(x, width)), i128::from(signed(y, width)));
    match x.checked_div(y).ok_or(DivisionByZero)? {
        quotient if quotient == 1 << (width - 1) => Err(IntegerOverflow),
        quotient => Ok(quotient as u64),
    }
}

fn remainder_signed(x: u64, y: u64, width: u32) -> Result<u64, TrapCode> {
    let (x, y) = (i128::from(signed(x, width)), i128::from(signed(y, width)));
    Ok(x.checked_rem(y).ok_or(DivisionByZero)? as u64)
}

fn minimum(x: f64, y: f64) -> f64 {
    if x.is_nan() || y.is_nan() { f64::NAN } else { std::cmp::min_by(x, y, f64::total_cmp) }
}

type Entry = (Vec<&'static NodeClass>, Operation);

fn integer_operations() -> Vec<Entry> {
    use Operation::Integer;
    vec![
        (AddNode::classes(), Integer(|x, y, _| Ok(x.wrapping_add(y)))),
        (SubNode::classes(), Integer(|x, y, _| Ok(x.wrapping_sub(y)))),
        (MulNode::classes(), Integer(|x, y, _| Ok(x.wrapping_mul(y)))),
        (DivSNode::classes(), Integer(divide_signed)),
        (DivUNode::classes(), Integer(|x, y, _| x.checked_div(y).ok_or(DivisionByZero))),
        (RemSNode::classes(), Integer(remainder_signed)),
        (RemUNode::classes(), Integer(|x, y, _| x.checked_rem(y).ok_or(DivisionByZero))),
        (AndNode::classes(), Integer(|x, y, _| Ok(x & y))),
        (OrNode::classes(), Integer(|x, y, _| Ok(x | y))),
        (XorNode::classes(), Integer(|x, y, _| Ok(x ^ y))),
        (ShlNode::classes(), Integer(|x, y, w| Ok(x << count(y, w)))),
        (ShrSNode::classes(), Integer(|x, y, w| Ok((signed(x, w) >> count(y, w)) as u64))),
        (ShrUNode::classes(), Integer(|x, y, w| Ok(x >> count(y, w)))),
        (RotlNode::classes(), Integer(|x, y, w| Ok(rotate_left(x, y, w)))),
        (RotrNode::classes(), Integer(|x, y, w| Ok(rotate_left(x, y.wrapping_neg(), w)))),
        (ClzNode::classes(), Integer(|x, _, w| Ok((x.leading_zeros() - (64 - w)).into()))),
        (CtzNode::classes(), Integer(|x, _, w| Ok(x.trailing_zeros().min(w).into()))),
        (PopcntNode::classes(), Integer(|x, _, _| Ok(x.count_ones().into()))),
    ]
}

fn float_operations() -> Vec<Entry> {
    use Operation::{Float, Sign};
    vec![
        (FAddNode::classes(), Float(|x, y| x + y)),
        (FSubNode::classes(), Float(|x, y| x - y)),
        (FMulNode::classes(), Float(|x, y| x * y)),
        (FDivNode::classes(), Float(|x, y| x / y)),
        (FMinNode::classes(), Float(minimum)),
        (FMaxNode::classes(), Float(|x, y| -minimum(-x, -y))),
        (FSqrtNode::classes(), Float(|x, _| x.sqrt())),
        (FCeilNode::classes(), Float(|x, _| x.ceil())),
        (FFloorNode::classes(), Float(|x, _| x.floor())),
        (FTruncNode::classes(), Float(|x, _| x.trunc())),
        (FNearestNode::classes(), Float(|x, _| x.round_ties_even())),
        (FNegNode::classes(), Sign(|x, _, sign| x ^ sign)),
        (FAbsNode::classes(), Sign(|x, _, sign| x & !sign)),
        (FCopysignNode::classes(), Sign(|x, y, sign| x & !sign | y & sign)),
    ]
}

impl Operation {
    pub(crate) fn of(class: &NodeClass) -> Option<Self> {
        static TABLE: LazyLock<FxHashMap<&'static NodeClass, Operation>> = LazyLock::new(|| {
            let entries = integer_operations().into_iter().chain(float_operations());
            entries.map(|(classes, operation)| (classes[0], operation)).collect()
        });
        TABLE.get(class).copied()
    }
}
