//! What a value's own node shows about its high bits, and the instructions that this makes needless.
//!
//! These patterns only look, so the node may have other users and a load may precede a store.

use super::prelude::*;

#[match_pattern("&Load{signed: false, width: width @ (Width::W8 | Width::W16)}=x", inputs(x))]
fn narrow_load(_: &Graph, width: Width) -> u32 {
    (1 << width.bits()) - 1
}

#[match_pattern("&(And=x _ Const{ty: I32, value: mask})", inputs(x))]
fn masked(_: &Graph, mask: i64) -> u32 {
    mask as u32
}

#[match_pattern("&(ShrU=x _ Const{ty: I32, value: count})", inputs(x))]
fn shifted(_: &Graph, count: i64) -> u32 {
    u32::MAX.wrapping_shr(count as u32)
}

/// An unsigned value with a known upper bound.
#[match_pattern("((@narrow_load=most x) | (@masked=most x) | (@shifted=most x))", inputs(x))]
pub fn bounded(_: &Graph, most: u32) -> u32 {
    most
}

#[match_rules]
impl X64<'_> {
    #[match_rule(
        "(And (@bounded=most x) Const{value: mask})",
        when = u32::BITS - most.leading_zeros() <= mask.trailing_ones(),
        cost = 0
    )]
    fn needless_mask(&mut self, x: Reg) -> Reg {
        x
    }

    #[match_rule(
        "(Extend{signed: true} &Load{signed: true, ty, width}=x)",
        when = ty == root.ty && width <= root.from,
        cost = 0
    )]
    fn needless_extension(&mut self, x: Reg) -> Reg {
        x
    }
}
