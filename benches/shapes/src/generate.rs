//! A seeded generator of fused patterns with the shapes of compiled C and Rust.
//!
//! The weights are rough, and come from no module in particular.

use std::cmp::Reverse;
use std::collections::HashSet;

use fastrand::Rng;

use crate::Op::{self, *};
use crate::admit::is_admitted;
use crate::{Leaf, Pattern};

const SEED: u64 = 1;
const MAX_SIZE: usize = 6;

type Weights<T> = &'static [(T, u32)];

#[rustfmt::skip]
const ROOT: Weights<Op> = &[
    (Add, 16), (Load, 14), (Store, 14), (Branch, 12), (Cmp, 7), (And, 6), (Or, 5), (Sub, 4),
    (Select, 4), (Shl, 3), (ShrU, 2), (Xor, 2), (Mul, 2), (Eqz, 2), (Extend, 2), (ShrS, 1),
    (Rotl, 1),
];
#[rustfmt::skip]
const INTEGER: Weights<Op> = &[
    (Load, 22), (Add, 14), (And, 6), (Shl, 6), (Extend, 5), (Sub, 4), (Or, 4), (Mul, 3), (ShrU, 3),
    (Xor, 2), (Select, 2), (ShrS, 1), (Cmp, 1),
];
const ADDRESS: Weights<Op> = &[(Add, 12), (Load, 4), (Sub, 2), (Or, 1), (Select, 1)];
const CONDITION: Weights<Op> = &[(Cmp, 12), (Eqz, 7), (And, 4), (Load, 3), (Or, 1)];
const SHIFT_COUNT: Weights<Op> = &[(And, 2), (Sub, 1)];
#[rustfmt::skip]
const CONSTANT: Weights<Leaf> = &[
    (Leaf::Const, 8), (Leaf::Guarded("immediate"), 4), (Leaf::Guarded("byte"), 4),
    (Leaf::Guarded("log2"), 2), (Leaf::Exactly(0), 1), (Leaf::Exactly(1), 2), (Leaf::Exactly(-1), 1),
];

/// `count` distinct patterns in order of preference: the larger first, and then the narrower. A
/// smaller set is a subset.
pub fn patterns(count: usize) -> Vec<Pattern> {
    let (mut rng, mut seen) = (Rng::with_seed(SEED), HashSet::new());
    let drawn = std::iter::repeat_with(|| draw(&mut rng));
    let distinct = drawn.filter(|pattern| is_admitted(pattern) && seen.insert(identity(pattern)));
    let mut patterns: Vec<_> = distinct.take(count).map(|pattern| numbered(&pattern)).collect();
    patterns.sort_by_cached_key(|pattern| Reverse((pattern.size(), narrowness(pattern))));
    patterns
}

/// Equal for patterns that match the same nodes.
fn identity(pattern: &Pattern) -> Option<Pattern> {
    let erase = &mut |leaf: Leaf| if leaf.is_operand() { Leaf::Reg } else { leaf }.into();
    pattern.map_leaves(erase).variants().into_iter().min()
}

fn numbered(pattern: &Pattern) -> Pattern {
    let mut count = 0;
    pattern.map_leaves(&mut |leaf| {
        count += 1;
        Pattern::Leaf(leaf, count - 1)
    })
}

fn narrowness(pattern: &Pattern) -> u32 {
    let of_leaf = |leaf| match leaf {
        Leaf::Exactly(_) => 3,
        Leaf::Guarded("immediate") => 1,
        Leaf::Guarded(_) => 2,
        _ => 0,
    };
    pattern.leaves().into_iter().map(of_leaf).sum()
}

fn draw(rng: &mut Rng) -> Pattern {
    let mut pattern = Pattern::of(pick(ROOT, rng));
    for _ in 1..MAX_SIZE {
        grow(&mut pattern, rng);
        if rng.u32(..10) < 3 {
            break;
        }
    }
    pattern
}

/// Walks down at random, and narrows the register that it reaches.
fn grow(pattern: &mut Pattern, rng: &mut Rng) {
    let Pattern::Node(op, inputs) = pattern else { return };
    let slot = rng.usize(..inputs.len());
    match &mut inputs[slot] {
        input @ Pattern::Leaf(Leaf::Reg, _) => *input = usual_input(*op, slot, rng),
        input => grow(input, rng),
    }
}

fn usual_input(op: Op, slot: usize, rng: &mut Rng) -> Pattern {
    // The percentages of constants and of operands, and the nodes that make up the rest.
    let (constants, operands, operand, nodes) = match (op, slot) {
        (Load | Store, 0) => (5, 40, Leaf::Address, ADDRESS),
        (Branch | Select, 0) => (0, 0, Leaf::Source, CONDITION),
        (Shl | ShrS | ShrU | Rotl, 1) => (85, 0, Leaf::Source, SHIFT_COUNT),
        (Eqz | Extend, _) => (0, 10, Leaf::Source, INTEGER),
        (Shl | ShrS | ShrU | Rotl | Sub, 0) => (5, 5, Leaf::Source, INTEGER),
        _ => (35, 10, Leaf::Source, INTEGER),
    };
    match rng.u32(..100) {
        drawn if drawn < constants => pick(CONSTANT, rng).into(),
        drawn if drawn < constants + operands => operand.into(),
        _ => Pattern::of(pick(nodes, rng)),
    }
}

fn pick<T: Copy>(weights: Weights<T>, rng: &mut Rng) -> T {
    let mut tickets = weights.iter().flat_map(|&(item, weight)| (0..weight).map(move |_| item));
    let drawn = rng.u32(..tickets.clone().count() as u32);
    tickets.nth(drawn as usize).expect("the ticket is in range")
}
