//! Shifts and rotates. Like WebAssembly, the processor takes the count modulo the width.

use super::prelude::*;

#[node_group(fields(ty: Type))]
#[derive(Clone, Copy)]
pub enum Shift {
    Shl,
    ShrS,
    ShrU,
    Rotl,
    Rotr,
}

impl ShiftNode {
    fn mnemonic(&self) -> Mnemonic {
        match self.kind {
            Shift::Shl => Shl,
            Shift::ShrS => Sar,
            Shift::ShrU => Shr,
            Shift::Rotl => Rol,
            Shift::Rotr => Ror,
        }
    }

    /// The form that takes its count in any register.
    fn bmi2(&self) -> Option<Mnemonic> {
        match self.kind {
            Shift::Shl => Some(Shlx),
            Shift::ShrS => Some(Sarx),
            Shift::ShrU => Some(Shrx),
            Shift::Rotl | Shift::Rotr => None,
        }
    }
}

/// A register of which only the bits that a shift looks at matter.
pub struct Count(Reg);

impl<B> Operand<B> for Count {}

fn count(k: &ConstNode) -> i64 {
    k.value.rem_euclid(size(k.ty).bits())
}

#[match_rules]
impl X64<'_> {
    #[match_rule("n", cost = 0)]
    fn any_count(&mut self, n: Reg) -> Count {
        Count(n)
    }

    #[match_rule("(And n Const=mask)", when = count(mask) == size(mask.ty).bits() - 1, cost = 0, duplicate)]
    fn masked_count(&mut self, n: Reg) -> Count {
        Count(n)
    }

    #[match_rule("(Shift=op x n)")]
    fn shift_by_cl(&mut self, op: &ShiftNode, x: Reg, n: Count) -> Reg {
        self.modify(op.mnemonic(), x, n.0.sized(Byte))
    }

    #[match_rule("(Shift=op x n)", when = self.features.bmi2 && let Some(shift) = op.bmi2(), priority = 1)]
    fn shift_by_register(&mut self, op: &ShiftNode, shift: Mnemonic, x: RegMem, n: Count) -> Reg {
        self.define(shift, op.ty, (x, n.0))
    }

    #[match_rule("(Shift=op x Const=k)", priority = 2)]
    fn shift_by_constant(&mut self, op: &ShiftNode, x: Reg, k: &ConstNode) -> Reg {
        self.modify(op.mnemonic(), x, count(k))
    }

    #[match_rule("(Rotr x Const=k)", when = self.features.bmi2, priority = 3)]
    fn rotate_into_register(&mut self, x: RegMem, k: &ConstNode) -> Reg {
        self.define(Rorx, k.ty, (x, count(k)))
    }

    #[match_rule(
        "(Or (Shl x Const=left) (ShrU x Const=right))",
        when = count(left) + count(right) == size(root.ty).bits()
    )]
    fn rotate_from_shifts(&mut self, x: Reg, left: &ConstNode) -> Reg {
        self.modify(Rol, x, count(left))
    }
}
