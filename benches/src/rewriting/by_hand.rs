//! The same simplifier by hand.
//!
//! No rule asks about a node's users, so the best worklist is the program order itself, and needs no
//! use lists. A pass forwards redirects each node's inputs and simplifies it in place until it
//! stays. A pass backwards removes dead nodes. It allocates nothing once it is warm.

use plain_ir::code::log2;
use plain_ir::ir::{Id, Op, Type};

use super::arithmetic::Alu;
use super::editable::{Editable, NONE, for_each_input};

enum Simpler {
    Value(Id),
    Constant(i64),
    Sum(Id, i64),
    Shift(Id, i64),
}

#[derive(Default)]
pub struct ByHand {
    /// What each of the function's first values has become.
    replacements: Vec<Id>,
    is_used: Vec<bool>,
}

impl ByHand {
    #[inline(never)]
    pub fn rewrite_by_hand(&mut self, f: &mut Editable) {
        self.replacements.clear();
        self.replacements.extend(0..f.ops.len() as Id);
        let mut id = f.first;
        while id != NONE {
            let op = &mut f.ops[id as usize];
            for_each_input(op, |input| *input = self.replacements[*input as usize]);
            if let Some(value) = settle(f, id) {
                self.replacements[id as usize] = value;
            }
            id = f.links[id as usize].next;
        }
        self.remove_dead(f);
    }

    fn remove_dead(&mut self, f: &mut Editable) {
        self.is_used.clear();
        self.is_used.resize(f.ops.len(), false);
        let mut id = f.last;
        while id != NONE {
            let op = &mut f.ops[id as usize];
            if self.is_used[id as usize] || has_effect(op) {
                for_each_input(op, |input| self.is_used[*input as usize] = true);
            } else {
                f.unlink(id);
            }
            id = f.links[id as usize].previous;
        }
    }
}

#[inline(always)]
fn has_effect(op: &Op) -> bool {
    use Op::*;
    matches!(
        op,
        Load { .. } | Store { .. } | Call { .. } | Jump { .. } | Branch { .. } | Exit { .. }
    )
}

/// Simplifies a node in place, or gives the older value that takes its place.
#[inline(always)]
fn settle(f: &mut Editable, id: Id) -> Option<Id> {
    loop {
        let (kind, ty, x, y) = Alu::of(&f.ops[id as usize])?;
        f.ops[id as usize] = match simpler(&f.ops, kind, ty, x, y)? {
            Simpler::Value(value) => return Some(value),
            Simpler::Constant(value) => Op::Const { ty, value },
            Simpler::Sum(x, value) => {
                Op::Add { ty, x, y: f.insert_before(Op::Const { ty, value }, id) }
            }
            Simpler::Shift(x, value) => {
                Op::Shl { ty, x, y: f.insert_before(Op::Const { ty, value }, id) }
            }
        };
    }
}

#[inline(always)]
fn simpler(ops: &[Op], kind: Alu, ty: Type, x: Id, y: Id) -> Option<Simpler> {
    let (x, k_id, k) = match (constant(ops, x), constant(ops, y)) {
        (Some(a), Some(b)) => return Some(Simpler::Constant(kind.fold(ty, a, b))),
        (None, Some(k)) => (x, y, k),
        (Some(k), None) if kind.swaps() => (y, x, k),
        _ => {
            return match kind {
                Alu::And | Alu::Or if x == y => Some(Simpler::Value(x)),
                Alu::Sub | Alu::Xor if x == y => Some(Simpler::Constant(0)),
                Alu::Sub => other_term(ops, x, y).map(Simpler::Value),
                _ => None,
            };
        }
    };
    match (kind, k) {
        (Alu::Mul | Alu::And, 0) => Some(Simpler::Value(k_id)),
        (_, 0) | (Alu::Mul, 1) | (Alu::And, -1) => Some(Simpler::Value(x)),
        (Alu::Mul, _) => log2(k).map(|count| Simpler::Shift(x, count.into())),
        (Alu::Sub, _) => Some(match other_term(ops, x, k_id) {
            Some(term) => Simpler::Value(term),
            None => Simpler::Sum(x, kind.fold(ty, 0, k)),
        }),
        (Alu::Add, _) => {
            let Op::Add { x, y, .. } = ops[x as usize] else { return None };
            let gather = |x, a| Some(Simpler::Sum(x, kind.fold(ty, constant(ops, a)?, k)));
            gather(x, y).or_else(|| gather(y, x))
        }
        _ => None,
    }
}

#[inline(always)]
fn constant(ops: &[Op], id: Id) -> Option<i64> {
    if let Op::Const { value, .. } = ops[id as usize] { Some(value) } else { None }
}

#[inline(always)]
fn other_term(ops: &[Op], sum: Id, term: Id) -> Option<Id> {
    match ops[sum as usize] {
        Op::Add { x, y, .. } if y == term => Some(x),
        Op::Add { x, y, .. } if x == term => Some(y),
        _ => None,
    }
}
