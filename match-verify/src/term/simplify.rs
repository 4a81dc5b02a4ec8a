//! The few identities that are applied as terms are made.
//!
//! They let both sides of a comparison share their terms, which spares the solver from comparing
//! two multipliers or two memories bit by bit.

use super::{Op, Term, mask};

/// A simpler term for `op` on these arguments, which are not all constant.
pub(super) fn simplify<'t>(op: Op, width: u32, arguments: &[Term<'t>]) -> Option<Term<'t>> {
    match *arguments {
        [x] => unary(op, width, x),
        [x, y] => binary(op, width, x, y),
        [condition, then, other] => match condition.value() {
            Some(holds) => Some(if holds == 1 { then } else { other }),
            None => (then.index == other.index).then_some(then),
        },
        _ => None,
    }
}

fn unary(op: Op, width: u32, x: Term<'_>) -> Option<Term<'_>> {
    match (op, x.node().op) {
        (Op::Not, Op::Not) => Some(x.argument(0)),
        (Op::Extract(0), _) if width == x.width => Some(x),
        (Op::Extract(low), Op::Extract(lower)) => Some(x.argument(0).extract(low + lower, width)),
        (Op::Extract(0), Op::ZeroExtend) | (Op::ZeroExtend, Op::ZeroExtend) => {
            Some(x.argument(0).unsigned(width))
        }
        (Op::Extract(0), Op::SignExtend) => Some(x.argument(0).signed(width)),
        (Op::Extract(low), Op::ZeroExtend) if low >= x.argument(0).width => {
            Some(x.terms.constant(width, 0))
        }
        _ => None,
    }
}

fn binary<'t>(op: Op, width: u32, x: Term<'t>, y: Term<'t>) -> Option<Term<'t>> {
    let commutes = matches!(op, Op::Add | Op::Mul | Op::And | Op::Or | Op::Xor | Op::Equal);
    let order = |term: Term<'_>| (term.value().is_some(), term.index);
    if commutes && order(y) < order(x) {
        return Some(Term::make(op, width, &[y, x]));
    }
    match (op, y.value()) {
        (Op::Add | Op::Or | Op::Xor | Op::Shl | Op::ShrU | Op::ShrS, Some(0)) => Some(x),
        (Op::Mul, Some(1)) => Some(x),
        (Op::And, Some(0)) => Some(y),
        (Op::And, Some(bits)) if bits == mask(width) => Some(x),
        (Op::Or, Some(bits)) if bits == mask(width) => Some(y),
        (Op::RemU, Some(bits)) if bits.is_power_of_two() => Some(x & (y - 1)),
        (Op::Add, Some(_)) if x.node().op == Op::Add && x.argument(1).value().is_some() => {
            Some(x.argument(0) + (x.argument(1) + y))
        }
        (Op::Equal, _) => {
            let ((x, x_offset), (y, y_offset)) = (offset(x), offset(y));
            (x.index == y.index).then(|| x.terms.constant(1, (x_offset == y_offset).into()))
        }
        _ => None,
    }
}

/// The term as another plus a constant.
fn offset(term: Term<'_>) -> (Term<'_>, u128) {
    let added = if term.node().op == Op::Add { term.argument(1).value() } else { None };
    added.map_or((term, 0), |offset| (term.argument(0), offset))
}
