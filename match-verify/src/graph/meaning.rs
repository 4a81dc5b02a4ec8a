//! What the ready nodes on integers and memory mean.

use graph_ir::nodes::*;
use graph_ir::{Graph, NodeId};

use crate::{State, Term};

/// Traps, as a load or a store does, unless `bytes` bytes from `address` on are in memory. The size
/// of memory is an input.
pub fn check_bounds<'t>(state: &mut State<'t>, address: Term<'t>, bytes: u32) {
    let end = address.unsigned(66) + i128::from(bytes);
    let size = state.get("the size of memory", 64).unsigned(66);
    trap_if(state, size.lt_u(end), TrapCode::OutOfBounds);
}

pub(super) fn trap_if<'t>(state: &mut State<'t>, condition: Term<'t>, code: TrapCode) {
    state.trap_if(condition, &code.to_string());
}

pub(super) fn extend(x: Term<'_>, width: u32, signed: bool) -> Term<'_> {
    if signed { x.signed(width) } else { x.unsigned(width) }
}

/// The results of a node, or `None` if it is none of these.
pub(super) fn results<'t>(
    graph: &Graph,
    id: NodeId,
    inputs: &[Term<'t>],
    state: &mut State<'t>,
) -> Option<Vec<Term<'t>>> {
    let mut locate = |address: Term<'t>, offset: u32, width: Width| {
        check_bounds(state, address.unsigned(66) + i128::from(offset), width.bytes());
        address.unsigned(64) + i128::from(offset)
    };
    if let (Some(store), &[address, value]) = (graph.get::<StoreNode>(id), inputs) {
        let address = locate(address, store.offset, store.width);
        state.store(address, value.extract(0, store.width.bits()));
        return Some(Vec::new());
    }
    let width = Width::of(graph.type_of(id)?).bits();
    Some(vec![match (graph.class(id)?.name(), inputs) {
        ("Const", []) => state.constant(width, graph.get::<ConstNode>(id)?.value),
        ("Load", &[address]) => {
            let load = graph.get::<LoadNode>(id)?;
            let address = locate(address, load.offset, load.width);
            extend(state.load(address, load.width.bytes()), width, load.signed)
        }
        ("Extend", &[x]) => {
            let node = graph.get::<ExtendNode>(id)?;
            extend(x.extract(0, node.from.bits()), width, node.signed)
        }
        ("Wrap" | "Bitcast", &[x]) => x.extract(0, width),
        ("Clz", &[x]) => x.leading_zeros(),
        ("Ctz", &[x]) => x.trailing_zeros(),
        ("Popcnt", &[x]) => x.count_ones(),
        ("Cmp", &[x, y]) => compare(graph.get::<CmpNode>(id)?.cond, x, y).unsigned(32),
        ("Select", &[condition, x, y]) => condition.is(0).select(y, x),
        (class, &[x, y]) => binary(class, x, y, state)?,
        _ => return None,
    }])
}

fn binary<'t>(class: &str, x: Term<'t>, y: Term<'t>, state: &mut State<'t>) -> Option<Term<'t>> {
    if matches!(class, "DivS" | "DivU" | "RemS" | "RemU") {
        trap_if(state, y.is(0), TrapCode::DivisionByZero);
    }
    let last_bit = i128::from(x.width()) - 1;
    Some(match class {
        "Add" => x + y,
        "Sub" => x - y,
        "Mul" => x * y,
        "DivS" => {
            trap_if(state, x.is(1 << last_bit) & y.is(-1), TrapCode::IntegerOverflow);
            x.div_s(y)
        }
        "DivU" => x.div_u(y),
        "RemS" => x.rem_s(y),
        "RemU" => x.rem_u(y),
        "And" => x & y,
        "Or" => x | y,
        "Xor" => x ^ y,
        "Shl" => x << (y & last_bit),
        "ShrS" => x.shr_s(y & last_bit),
        "ShrU" => x.shr_u(y & last_bit),
        "Rotl" => x.rotate_left(y),
        "Rotr" => x.rotate_left(-y),
        _ => return None,
    })
}

fn compare<'t>(cond: Cond, x: Term<'t>, y: Term<'t>) -> Term<'t> {
    match cond {
        Cond::Eq => x.equals(y),
        Cond::LtS => x.lt_s(y),
        Cond::GtS => y.lt_s(x),
        Cond::LtU => x.lt_u(y),
        Cond::GtU => y.lt_u(x),
        Cond::Ne | Cond::LeS | Cond::GeS | Cond::LeU | Cond::GeU => !compare(cond.negated(), x, y),
    }
}
