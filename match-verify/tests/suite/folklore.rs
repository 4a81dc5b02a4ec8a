//! Well-known peepholes, each with the condition that it needs and without it.

use graph_ir::NodeId;
use graph_ir::Type::{self, F32, F64, I32, I64};
use graph_ir::nodes::*;
use match_runtime::{build, match_rule, match_rules};
use match_verify::Verifier;
use match_verify::graph::Ready;

use crate::forms::assert_as_named;
use crate::rewriter;
use crate::wrong::{Patch, bits, int, is_float};

rewriter!(Folklore);

/// Gives one body a method for the right rule, and one for the wrong rule.
macro_rules! pairs {
    ($($right:ident $right_rule:tt $wrong:ident $wrong_rule:tt $parameters:tt $body:block)*) => {
        #[match_rules]
        impl Folklore {$(
            #[match_rule $right_rule] fn $right $parameters -> NodeId $body
            #[match_rule $wrong_rule] fn $wrong $parameters -> NodeId $body
        )*}
    };
}

pairs! {
    negated_divisor((Sub Const{value: 0} (DivS x Const{ty: I32, value: k})), when = k.abs() > 1 && k != -1 << 31)
    wrong_for_the_least_divisor((Sub Const{value: 0} (DivS x Const{ty: I32, value: k})), when = k.abs() > 1)
    (&self, x: NodeId, k: i64, patch: &mut Patch<'_>) {
        let y = int(patch, I32, -k);
        build!(patch, (DivS{ty: I32} x y))
    }

    shifted_divisor((DivU (ShrU x Const{value: n @ 0..32}) Const{ty: I32, value: k @ 1..}), when = k << n < 1 << 32)
    wrong_when_the_divisor_overflows((DivU (ShrU x Const{value: n @ 0..32}) Const{ty: I32, value: k @ 1..}), when = k << n <= 1 << 32)
    (&self, x: NodeId, n: i64, k: i64, patch: &mut Patch<'_>) {
        let y = int(patch, I32, k << n);
        build!(patch, (DivU{ty: I32} x y))
    }

    huge_divisors((DivS (DivS _ Const{value: a @ 2..}) Const{ty: I32, value: b @ 2..}), when = a * b > 1 << 31)
    wrong_for_the_least_dividend((DivS (DivS _ Const{value: a @ 2..}) Const{ty: I32, value: b @ 2..}), when = a * b >= 1 << 31)
    (&self, patch: &mut Patch<'_>) { int(patch, I32, 0) }

    range_check((And (Cmp{cond: Cond::GeS} x Const{ty, value: low}) (Cmp{cond: Cond::LeS} x Const{value: high})), when = low <= high)
    wrong_for_an_empty_range((And (Cmp{cond: Cond::GeS} x Const{ty, value: low}) (Cmp{cond: Cond::LeS} x Const{value: high})), when = low <= high.saturating_add(1))
    (&self, x: NodeId, ty: Type, low: i64, high: i64, patch: &mut Patch<'_>) {
        let (start, span) = (int(patch, ty, low), int(patch, ty, high.wrapping_sub(low)));
        build!(patch, (Cmp{ty, cond: Cond::LeU} (Sub{ty} x start) span))
    }

    is_zero((ShrU (Clz x) Const{ty: I32, value: 5}))
    wrong_for_sixteen_zeros((ShrU (Clz x) Const{ty: I32, value: 4 | 5}))
    (&self, x: NodeId, patch: &mut Patch<'_>) {
        build!(patch, (Cmp{ty: I32, cond: Cond::Eq} x Const{ty: I32, value: 0}))
    }

    low_bits((ShrU (Shl x Const{ty, value: a}) Const{value: b}), when = a == b && (0..bits(ty)).contains(&a))
    wrong_for_a_count_that_wraps((ShrU (Shl x Const{ty, value: a}) Const{value: b}), when = a == b && (0..64).contains(&a))
    (&self, x: NodeId, ty: Type, a: i64, patch: &mut Patch<'_>) {
        let mask = int(patch, ty, (u64::MAX >> (64 - bits(ty)) >> a) as i64);
        build!(patch, (And{ty} x mask))
    }

    merged_bytes((Or Load{width: Width::W8, signed: false}=low (Shl Load{width: Width::W8, signed: false}=high Const{value: 8})),
        when = low.address == high.address && low.offset.checked_add(1) == Some(high.offset))
    wrong_for_a_signed_byte((Or Load{width: Width::W8, signed: false}=low (Shl Load{width: Width::W8}=high Const{value: 8})),
        when = low.address == high.address && low.offset.checked_add(1) == Some(high.offset))
    (&self, low: &LoadNode, patch: &mut Patch<'_>) {
        patch.add(LoadNode { width: Width::W16, ..*low })
    }

    one_rounding((Demote (IntToFloat{from: I32}=convert _)))
    wrong_for_two_roundings((Demote (IntToFloat{ty: F64, from: I64}=convert _)))
    (&self, convert: &IntToFloatNode, patch: &mut Patch<'_>) {
        patch.add(IntToFloatNode { ty: F32, ..*convert })
    }

    by_zero((FMul (FAbs (IntToFloat _)) FConst=k), when = is_float(k, 0.0))
    wrong_for_a_negative_factor((FMul (IntToFloat _) FConst=k), when = is_float(k, 0.0))
    (&self, k_id: NodeId) { k_id }
}

#[test]
#[ignore = "slow"]
fn exactly_the_wrong_ones_are_caught() {
    let report = Verifier::new().without_solver().rewrites(&Ready, || Folklore);
    println!("{report}");
    assert_as_named(&report);
}
