//! What the ready nodes compute from their operands alone.

use std::any::Any;
use std::cmp::Ordering;

use match_runtime::reflect::Reflect;

use crate::nodes::operation::{Operation, signed};
use crate::nodes::*;
use crate::{Type, Value};

/// The bits of the result of type `ty`, or `None` for a node that does more than compute.
pub fn evaluate(node: &dyn Reflect, ty: Type, inputs: &[Value]) -> Option<Result<u64, TrapCode>> {
    let [x, y, z] =
        std::array::from_fn(|index| inputs.get(index).copied().unwrap_or(Value::I32(0)));
    let width = Width::of(ty).bits();
    match Operation::of(node.schema().class()) {
        Some(Operation::Integer(compute)) => Some(compute(x.bits(), y.bits(), width)),
        Some(Operation::Float(compute)) => Some(Ok(rounded(ty, compute(float(x), float(y))))),
        Some(Operation::Sign(compute)) => Some(Ok(compute(x.bits(), y.bits(), 1 << (width - 1)))),
        None => match node.upcast().downcast_ref::<FloatToIntNode>() {
            Some(conversion) => Some(truncate(float(x), conversion.signed, width)),
            None => total(node.upcast(), ty, [x, y, z]).map(Ok),
        },
    }
}

/// The nodes that cannot trap.
fn total(node: &dyn Any, ty: Type, [x, y, z]: [Value; 3]) -> Option<u64> {
    match_node!(node {
        &ConstNode { value, .. } => value as u64,
        &FConstNode { value } => value.bits(),
        &CmpNode { cond, .. } => compare(cond, x, y).into(),
        &FCmpNode { cond, .. } => compare_floats(cond, float(x), float(y)).into(),
        &SelectNode { .. } => if x.bits() == 0 { z.bits() } else { y.bits() },
        &ExtendNode { from, signed, .. } => extend(x.bits(), from, signed),
        &WrapNode { .. } => x.bits(),
        &BitcastNode { .. } => x.bits(),
        &PromoteNode { .. } => rounded(ty, float(x)),
        &DemoteNode { .. } => rounded(ty, float(x)),
        &FloatToIntSatNode { signed, .. } => saturate(float(x), signed, Width::of(ty).bits()) as u64,
        &IntToFloatNode { signed, .. } => match ty {
            // Going by way of a double would round twice.
            Type::F32 => (integer(x, signed) as f32).to_bits().into(),
            _ => (integer(x, signed) as f64).to_bits(),
        },
    })
}

pub fn extend(bits: u64, from: Width, is_signed: bool) -> u64 {
    if is_signed { signed(bits, from.bits()) as u64 } else { bits & u64::MAX >> (64 - from.bits()) }
}

fn integer(value: Value, is_signed: bool) -> i128 {
    if is_signed {
        signed(value.bits(), Width::of(value.ty()).bits()).into()
    } else {
        value.bits().into()
    }
}

fn float(value: Value) -> f64 {
    match value {
        Value::F32(value) => value.into(),
        _ => f64::from_bits(value.bits()),
    }
}

/// Arithmetic gives one NaN only, so that results do not depend on the host or on operand order.
fn rounded(ty: Type, value: f64) -> u64 {
    match (ty, value.is_nan()) {
        (Type::F32, true) => 0x7fc0_0000,
        (Type::F32, false) => (value as f32).to_bits().into(),
        (_, true) => 0x7ff8_0000_0000_0000,
        (_, false) => value.to_bits(),
    }
}

fn saturate(value: f64, is_signed: bool, width: u32) -> i128 {
    let lowest = if is_signed { -(1 << (width - 1)) } else { 0 };
    (value as i128).clamp(lowest, lowest + (1 << width) - 1)
}

fn truncate(value: f64, is_signed: bool, width: u32) -> Result<u64, TrapCode> {
    match saturate(value, is_signed, width) {
        _ if value.is_nan() => Err(TrapCode::InvalidConversion),
        whole if whole == value as i128 => Ok(whole as u64),
        _ => Err(TrapCode::IntegerOverflow),
    }
}

fn compare(cond: Cond, x: Value, y: Value) -> bool {
    let (is_signed, holds): (bool, fn(Ordering) -> bool) = match cond {
        Cond::Eq => (false, Ordering::is_eq),
        Cond::Ne => (false, Ordering::is_ne),
        Cond::LtS | Cond::LtU => (cond == Cond::LtS, Ordering::is_lt),
        Cond::LeS | Cond::LeU => (cond == Cond::LeS, Ordering::is_le),
        Cond::GtS | Cond::GtU => (cond == Cond::GtS, Ordering::is_gt),
        Cond::GeS | Cond::GeU => (cond == Cond::GeS, Ordering::is_ge),
    };
    holds(integer(x, is_signed).cmp(&integer(y, is_signed)))
}

fn compare_floats(cond: FCond, x: f64, y: f64) -> bool {
    match cond {
        FCond::Eq => x == y,
        FCond::Ne => x != y,
        FCond::Lt => x < y,
        FCond::Le => x <= y,
        FCond::Gt => x > y,
        FCond::Ge => x >= y,
    }
}
