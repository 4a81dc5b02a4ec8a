//! A seeded generator of patterns with the shapes of compiled C and Rust.
//!
//! The weights are rough, and come from no module in particular.

use std::cmp::Reverse;
use std::collections::HashSet;

use fastrand::Rng;

use crate::Op::{self, *};
use crate::Pattern;

const SEED: u64 = 1;
const MAX_SIZE: usize = 6;
/// The peers list every order of a pattern, so more would only slow them.
const MAX_VARIANTS: usize = 8;

/// Every set has a rule of one node for each of these.
const BASICS: [Op; 12] = [Const, Add, Sub, And, Or, Shl, Cmp, Load, Store, Branch, Jump, Call];

type Weights = &'static [(Op, u32)];

#[rustfmt::skip]
const ROOT: Weights = &[
    (Add, 16), (Load, 14), (Store, 14), (Branch, 12), (Cmp, 7), (And, 6), (Or, 5), (Sub, 4),
    (Select, 4), (Shl, 3), (ShrU, 2), (Xor, 2), (Mul, 2), (Eqz, 2), (Extend, 2), (ShrS, 1),
    (Rotl, 1), (Wrap, 1), (FAdd, 1), (FSub, 1), (FMul, 1), (FCmp, 1), (GlobalSet, 1),
    (GlobalGet, 1), (FConst, 1), (Return, 1),
];
#[rustfmt::skip]
const INTEGER: Weights = &[
    (Const, 30), (Load, 22), (Add, 14), (And, 6), (Shl, 6), (Sub, 4), (Or, 4), (Mul, 3), (ShrU, 3),
    (Extend, 3), (Xor, 2), (Wrap, 2), (Select, 2), (ShrS, 1), (Cmp, 1), (GlobalGet, 1),
];
const ADDRESS: Weights = &[(Add, 12), (Load, 4), (Const, 2), (Sub, 2), (Or, 1), (Select, 1)];
const CONDITION: Weights = &[(Cmp, 12), (Eqz, 7), (And, 4), (Load, 3), (Or, 1), (FCmp, 1)];
const SHIFT_COUNT: Weights = &[(Const, 16), (And, 2), (Sub, 1)];
const FLOAT: Weights = &[(Load, 4), (FConst, 4), (FMul, 3), (FAdd, 2), (FSub, 1)];

/// `count` distinct patterns in order of preference: the larger first. A smaller set is a subset.
pub fn rule_set(count: usize) -> Vec<Pattern> {
    let mut rng = Rng::with_seed(SEED);
    let mut seen = HashSet::new();
    let drawn = std::iter::repeat_with(|| draw(&mut rng));
    let distinct = BASICS.map(Pattern::of).into_iter().chain(drawn).filter(|pattern| {
        let variants = pattern.variants();
        variants.len() <= MAX_VARIANTS && seen.insert(variants)
    });
    let mut patterns: Vec<_> = distinct.take(count).collect();
    patterns.sort_by_key(|pattern| Reverse(pattern.size()));
    patterns
}

fn draw(rng: &mut Rng) -> Pattern {
    let mut pattern = Pattern::of(pick(ROOT, rng));
    for _ in 1..MAX_SIZE {
        if rng.u32(..10) < 3 {
            break;
        }
        grow(&mut pattern, rng);
    }
    pattern
}

/// Walks down at random and types the input that it reaches, unless it ends at a leaf.
fn grow(pattern: &mut Pattern, rng: &mut Rng) {
    let Pattern::Node(op, inputs) = pattern else { return };
    let Some(slot) = rng.choice(0..inputs.len()) else { return };
    match &mut inputs[slot] {
        input @ Pattern::Any => *input = Pattern::of(pick(usual_inputs(*op, slot), rng)),
        input => grow(input, rng),
    }
}

fn usual_inputs(op: Op, slot: usize) -> Weights {
    match (op, slot) {
        (Load | Store, 0) => ADDRESS,
        (Branch | Select, 0) => CONDITION,
        (Shl | ShrS | ShrU | Rotl, 1) => SHIFT_COUNT,
        (FAdd | FSub | FMul | FCmp, _) => FLOAT,
        _ => INTEGER,
    }
}

fn pick(weights: Weights, rng: &mut Rng) -> Op {
    let mut tickets = weights.iter().flat_map(|&(op, weight)| (0..weight).map(move |_| op));
    tickets.nth(rng.u32(..tickets.clone().count() as u32) as usize).unwrap_or(Other)
}
