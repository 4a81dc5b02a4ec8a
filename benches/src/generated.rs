//! Graphs of any size, in the shapes that could make a selector slow.

use fastrand::Rng;
use graph_ir::Type::I32;
use graph_ir::{Builder, Graph, GraphError, NodeId};

type Binary = fn(&mut Builder, NodeId, NodeId) -> NodeId;

const STATEMENTS_IN_A_BLOCK: usize = 8;
const CONSTANTS: [i64; 8] = [0, 1, -1, 2, 3, 4, 12, 255];
const OPERATIONS: [Binary; 10] = {
    use Builder as B;
    [B::add, B::add, B::add, B::sub, B::sub, B::mul, B::and, B::or, B::xor, B::shl]
};

/// Small blocks that load, compute and store, with much left to simplify.
pub fn mixed(seed: u64, nodes: usize) -> Result<Graph, GraphError> {
    let (mut g, mut rng) = (Builder::new(), Rng::with_seed(seed));
    let base = g.parameter(I32);
    while g.graph().node_count() < nodes {
        for _ in 0..STATEMENTS_IN_A_BLOCK {
            statement(&mut g, &mut rng, base);
        }
        let next = g.block([]);
        g.jump(next, []);
        g.switch_to(next);
    }
    g.ret([]);
    g.finish([])
}

fn statement(g: &mut Builder, rng: &mut Rng, base: NodeId) {
    let offset = g.int(I32, rng.i64(0..16) * 4);
    let address = g.add(base, offset);
    let loaded = g.load(I32, address);
    let mut value = loaded;
    for _ in 0..rng.usize(1..=5) {
        let other = match rng.u32(..10) {
            0..6 => g.int(I32, CONSTANTS[rng.usize(..CONSTANTS.len())]),
            6 => value,
            7 => loaded,
            _ => g.load(I32, base),
        };
        let (x, y) = if rng.u32(..5) == 0 { (other, value) } else { (value, other) };
        value = OPERATIONS[rng.usize(..OPERATIONS.len())](g, x, y);
    }
    g.store(address, value);
}

/// One block, in which half of the loads are far from their users, with many stores between.
pub fn loads_and_stores(nodes: usize) -> Result<Graph, GraphError> {
    let mut g = Builder::new();
    let [from, to] = g.parameters([I32; 2]);
    let early: Vec<_> = (0..nodes / 4).map(|_| g.load(I32, from)).collect();
    for first in early {
        let second = g.load(I32, to);
        let sum = g.add(second, first);
        g.store(from, sum);
    }
    g.finish([])
}

/// A chain in which every node uses the same value.
pub fn one_busy_value(nodes: usize) -> Result<Graph, GraphError> {
    let mut g = Builder::new();
    let [a, b] = g.parameters([I32; 2]);
    let busy = g.shl(a, b);
    let last = (0..nodes).fold(a, |sum, _| g.add(sum, busy));
    g.finish([last])
}
