//! The second operand of an instruction, which can shift or extend a register for free.

use super::prelude::*;

/// What `and`, `orr` and `eor` take: a register, perhaps shifted.
pub struct Shifted(pub String);

/// What `add`, `sub` and `cmp` take: those, an extended register, or an immediate.
pub struct Flexible(pub String);

impl<B> Operand<B> for Shifted {}
impl<B> Operand<B> for Flexible {}

impl ShiftNode {
    pub(super) fn mnemonic(&self) -> &'static str {
        match self.kind {
            Shift::Ishl => "lsl",
            Shift::Ushr => "lsr",
            Shift::Sshr => "asr",
        }
    }

    /// Cranelift takes the amount modulo the width.
    pub(super) fn amount(&self, k: &IconstNode) -> i64 {
        k.value.rem_euclid(self.ty.bits().into())
    }
}

impl ExtendNode {
    pub(super) fn mnemonic(&self) -> String {
        let sign = if matches!(self.kind, Extend::Sextend) { 's' } else { 'u' };
        format!("{sign}xt{}", width_letter(self.from.bytes()))
    }
}

pub fn width_letter(bytes: u32) -> char {
    match bytes {
        1 => 'b',
        2 => 'h',
        _ => 'w',
    }
}

#[match_rules]
impl Arm<'_> {
    #[match_rule("x", cost = 0)]
    fn plain(&mut self, x: Reg) -> Shifted {
        Shifted(x.to_string())
    }

    #[match_rule("(Shift{ty: I32 | I64}=shift x Iconst=k)", cost = 0)]
    fn shifted(&mut self, shift: &ShiftNode, x: Reg, k: &IconstNode) -> Shifted {
        Shifted(format!("{x}, {} #{}", shift.mnemonic(), shift.amount(k)))
    }

    #[match_rule("x", cost = 0)]
    fn flexible(&mut self, x: Shifted) -> Flexible {
        Flexible(x.0)
    }

    #[match_rule("Iconst{value: 0..4096}=k", cost = 0)]
    fn immediate(&mut self, k: &IconstNode) -> Flexible {
        Flexible(format!("#{}", k.value))
    }

    #[match_rule("(Extend=extend x)", cost = 0)]
    fn extended(&mut self, extend: &ExtendNode, x: Reg) -> Flexible {
        Flexible(format!("{x}, {}", extend.mnemonic()))
    }

    #[match_rule("(Ishl (Extend=extend x) Iconst{value: 0..=4}=k)", cost = 0)]
    fn extended_and_shifted(&mut self, extend: &ExtendNode, x: Reg, k: &IconstNode) -> Flexible {
        Flexible(format!("{x}, {} #{}", extend.mnemonic(), k.value))
    }
}
