//! What the ready nodes on floats mean. Signs and comparisons have formulas; the rest is computed.

use graph_ir::nodes::*;
use graph_ir::{Graph, NodeId};

use super::meaning::{extend, trap_if};
use crate::{State, Term};

/// A float of 32 or 64 bits as a result is compared: all quiet NaNs are one, since WebAssembly
/// leaves open which of them arithmetic gives.
#[must_use]
pub fn canonical(float: Term<'_>) -> Term<'_> {
    let nan = float.constant(bits(f64::NAN, float.width()) as i128);
    (float & nan).equals(nan).select(nan, float)
}

fn value(bits: u128, width: u32) -> f64 {
    if width == 32 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits as u64) }
}

/// A double has more than twice a single's precision, so rounding again is harmless.
fn bits(value: f64, width: u32) -> u128 {
    match (width, value.is_nan()) {
        (32, true) => 0x7fc0_0000,
        (32, false) => (value as f32).to_bits().into(),
        (_, true) => 0x7ff8 << 48,
        (_, false) => value.to_bits().into(),
    }
}

fn sign(x: Term<'_>) -> Term<'_> {
    x.constant(1 << (x.width() - 1))
}

pub(super) fn is_nan(x: Term<'_>) -> Term<'_> {
    x.constant(bits(f64::INFINITY, x.width()) as i128).lt_u(x & !sign(x))
}

fn minimum(x: f64, y: f64) -> f64 {
    if x.is_nan() || y.is_nan() { f64::NAN } else { std::cmp::min_by(x, y, f64::total_cmp) }
}

pub(super) fn arithmetic(class: &str) -> Option<fn(f64, f64) -> f64> {
    Some(match class {
        "FAdd" => |x, y| x + y,
        "FSub" => |x, y| x - y,
        "FMul" => |x, y| x * y,
        "FDiv" => |x, y| x / y,
        "FMin" => minimum,
        "FMax" => |x, y| -minimum(-x, -y),
        "FSqrt" => |x, _| x.sqrt(),
        "FCeil" => |x, _| x.ceil(),
        "FFloor" => |x, _| x.floor(),
        "FTrunc" => |x, _| x.trunc(),
        "FNearest" => |x, _| x.round_ties_even(),
        "Promote" | "Demote" => |x, _| x,
        _ => return None,
    })
}

/// The result of a node, or `None` if it is none of these.
pub(super) fn result<'t>(
    graph: &Graph,
    id: NodeId,
    inputs: &[Term<'t>],
    state: &mut State<'t>,
) -> Option<Term<'t>> {
    let (class, width) = (graph.class(id)?.name(), Width::of(graph.type_of(id)?).bits());
    if let Some(constant) = graph.get::<FConstNode>(id) {
        return Some(state.constant(width, constant.value.bits()));
    }
    let (x, y) = (*inputs.first()?, *inputs.last()?);
    let from = x.width();
    if let Some(compute) = arithmetic(class) {
        return Some(x.apply(y, class, width, move |x, y| {
            bits(compute(value(x, from), value(y, from)), width)
        }));
    }
    Some(match class {
        "FNeg" => x ^ sign(x),
        "FAbs" => x & !sign(x),
        "FCopysign" => x & !sign(x) | y & sign(y),
        "FCmp" => compare(graph.get::<FCmpNode>(id)?.cond, x, y).unsigned(32),
        "FloatToIntSat" => saturate(x, graph.get::<FloatToIntSatNode>(id)?.signed, width),
        "FloatToInt" => {
            let signed = graph.get::<FloatToIntNode>(id)?.signed;
            let whole = integer_part(x);
            let result = whole.extract(0, width);
            trap_if(state, is_nan(x), TrapCode::InvalidConversion);
            trap_if(state, !extend(result, 128, signed).equals(whole), TrapCode::IntegerOverflow);
            result
        }
        "IntToFloat" => {
            let whole = extend(x, 128, graph.get::<IntToFloatNode>(id)?.signed);
            // Going by way of a double would round a single twice.
            whole.apply(whole, class, width, move |whole, _| match width {
                32 => (whole as i128 as f32).to_bits().into(),
                _ => (whole as i128 as f64).to_bits().into(),
            })
        }
        _ => return None,
    })
}

/// The integer part in 128 bits, clamped to those. NaN gives zero.
fn integer_part(x: Term<'_>) -> Term<'_> {
    let from = x.width();
    x.apply(x, "FloatToInt", 128, move |x, _| value(x, from) as i128 as u128)
}

fn saturate(x: Term<'_>, signed: bool, width: u32) -> Term<'_> {
    let whole = integer_part(x);
    let least = whole.constant(if signed { -1 << (width - 1) } else { 0 });
    let greatest = least + ((1 << width) - 1);
    whole.lt_s(least).select(least, greatest.lt_s(whole).select(greatest, whole)).extract(0, width)
}

fn compare<'t>(cond: FCond, x: Term<'t>, y: Term<'t>) -> Term<'t> {
    let ordered = !is_nan(x) & !is_nan(y);
    // Sign and magnitude as a two's complement number, in which both zeros are one.
    let [x, y] = [x, y].map(|it| (it & sign(it)).is(0).select(it, -(it & !sign(it))));
    match cond {
        FCond::Eq => ordered & x.equals(y),
        FCond::Ne => !(ordered & x.equals(y)),
        FCond::Lt => ordered & x.lt_s(y),
        FCond::Le => ordered & !y.lt_s(x),
        FCond::Gt => ordered & y.lt_s(x),
        FCond::Ge => ordered & !x.lt_s(y),
    }
}
