//! Functions of any size, in the shapes that could make a selector slow.

use fastrand::Rng;
use plain_ir::ir::Type::I32;
use plain_ir::ir::Width::W32;
use plain_ir::ir::{Function, Id, Op};

const STATEMENTS_IN_A_BLOCK: usize = 8;
const CONSTANTS: [i64; 8] = [0, 1, -1, 2, 3, 4, 12, 255];

/// Small blocks that load, compute and store, with much left to simplify.
pub fn mixed(seed: u64, nodes: usize) -> Function {
    let (mut f, mut rng) = (Function::default(), Rng::with_seed(seed));
    let base = f.begin_block(1).start;
    while f.ops.len() < nodes {
        for _ in 0..STATEMENTS_IN_A_BLOCK {
            statement(&mut f, &mut rng, base);
        }
        f.push(Op::Jump { target: f.blocks.len() as u32, args: [].into() });
        f.begin_block(0);
    }
    finish(f, &[])
}

fn statement(f: &mut Function, rng: &mut Rng, base: Id) {
    let offset = f.push(Op::Const { ty: I32, value: rng.i64(0..16) * 4 });
    let address = f.push(Op::Add { ty: I32, x: base, y: offset });
    let loaded = f.push(load(address));
    let mut value = loaded;
    for _ in 0..rng.usize(1..=5) {
        let other = match rng.u32(..10) {
            0..6 => f.push(Op::Const { ty: I32, value: CONSTANTS[rng.usize(..CONSTANTS.len())] }),
            6 => value,
            7 => loaded,
            _ => f.push(load(base)),
        };
        let (x, y) = if rng.u32(..5) == 0 { (other, value) } else { (value, other) };
        value = f.push(match rng.u32(..10) {
            0..3 => Op::Add { ty: I32, x, y },
            3..5 => Op::Sub { ty: I32, x, y },
            5 => Op::Mul { ty: I32, x, y },
            6 => Op::And { ty: I32, x, y },
            7 => Op::Or { ty: I32, x, y },
            8 => Op::Xor { ty: I32, x, y },
            _ => Op::Shl { ty: I32, x, y },
        });
    }
    f.push(store(address, value));
}

/// One block, in which half of the loads are far from their users, with many stores between.
pub fn loads_and_stores(nodes: usize) -> Function {
    let mut f = Function::default();
    let from = f.begin_block(2).start;
    let early: Vec<_> = (0..nodes / 4).map(|_| f.push(load(from))).collect();
    for first in early {
        let second = f.push(load(from + 1));
        let sum = f.push(Op::Add { ty: I32, x: second, y: first });
        f.push(store(from, sum));
    }
    finish(f, &[])
}

/// A chain in which every node uses the same value.
pub fn one_busy_value(nodes: usize) -> Function {
    let mut f = Function::default();
    let first = f.begin_block(2).start;
    let busy = f.push(Op::Shl { ty: I32, x: first, y: first + 1 });
    let last = (0..nodes).fold(first, |sum, _| f.push(Op::Add { ty: I32, x: sum, y: busy }));
    finish(f, &[last])
}

fn load(address: Id) -> Op {
    Op::Load { ty: I32, width: W32, signed: false, offset: 0, address }
}

fn store(address: Id, value: Id) -> Op {
    Op::Store { width: W32, offset: 0, address, value }
}

fn finish(mut function: Function, results: &[Id]) -> Function {
    function.push(Op::Exit { code: 0, args: results.into() });
    function
}
