//! Constants, addition, logic and multiplication.

use super::prelude::*;

/// The operations that x86 has in every form: register, immediate, from memory and in memory.
#[node_group(fields(ty: Type))]
#[derive(Clone, Copy)]
pub enum Alu {
    Add,
    Sub,
    And,
    Or,
    Xor,
}

impl AluNode {
    pub fn mnemonic(&self) -> Mnemonic {
        match self.kind {
            Alu::Add => Add,
            Alu::Sub => Sub,
            Alu::And => And,
            Alu::Or => Or,
            Alu::Xor => Xor,
        }
    }
}

/// A register times 2, 4 or 8, which `lea` computes for free.
pub struct Scaled(Reg, u8);

impl<B> Operand<B> for Scaled {}

impl X64<'_> {
    /// Never `xor`, which would change the flags.
    pub(super) fn integer(&mut self, ty: Type, value: i64) -> Reg {
        let ty_written = if u32::try_from(value).is_ok() { I32 } else { ty };
        self.define(Mov, ty_written, value).sized(size(ty))
    }

    /// A 32-bit `lea` drops the upper half of the sum, so it wraps as `i32` does.
    fn lea(&mut self, base: Option<Reg>, Scaled(index, scale): Scaled, offset: i32) -> Reg {
        let sum = Place::Sum {
            base: base.map(|base| base.sized(Qword)),
            index: Some((index.sized(Qword), scale)),
            offset,
        };
        self.define(Lea, type_of(index), sum.sized(index.size))
    }
}

#[match_rules]
impl X64<'_> {
    #[match_rule("Const")]
    fn integer_constant(&mut self, root: &ConstNode) -> Reg {
        self.integer(root.ty, root.value)
    }

    #[match_rule("(Alu=op x y)")]
    fn alu(&mut self, op: &AluNode, x: Reg, y: Source) -> Reg {
        self.modify(op.mnemonic(), x, y)
    }

    /// Where a store keeps the load from sinking into `alu`, the operation rises to the load.
    #[match_rule("(Alu=op x (Load=load at))", at = load, when = load.width == Width::of(load.ty))]
    fn alu_at_load(&mut self, op: &AluNode, x: Reg, load: &LoadNode, at: Address) -> Reg {
        self.modify(op.mnemonic(), x, at.accessed(load.offset, load.width))
    }

    #[match_rule("(Sub Const{value: 0} x)", priority = 1)]
    fn negate(&mut self, x: Reg) -> Reg {
        self.modify(Neg, x, ())
    }

    #[match_rule("(Xor x Const{value: -1})", priority = 1)]
    fn complement(&mut self, x: Reg) -> Reg {
        self.modify(Not, x, ())
    }

    // `lea` adds three things at once, and leaves its inputs alone.

    #[match_rule("(Shl x Const{value: 1..=3}=k)", cost = 0)]
    fn scaled(&mut self, x: Reg, k: &ConstNode) -> Scaled {
        Scaled(x, 1 << k.value)
    }

    #[match_rule("(Add x Const=k)", when = let Some(offset) = imm32(k), priority = 1)]
    #[match_rule(
        "(Add (Add x Const=j) Const=k)",
        when = let Ok(offset) = i32::try_from(j.value.wrapping_add(k.value)),
        priority = 2,
        duplicate
    )]
    fn add_offset(&mut self, x: Reg, offset: i32) -> Reg {
        self.define(Lea, type_of(x), Mem::at(x.sized(Qword), offset))
    }

    #[match_rule("(Add x y)", priority = 1)]
    fn add_scaled(&mut self, x: Reg, y: Scaled) -> Reg {
        self.lea(Some(x), y, 0)
    }

    #[match_rule("(Add x Const=k)", when = let Some(offset) = imm32(k), priority = 1)]
    fn scaled_offset(&mut self, x: Scaled, offset: i32) -> Reg {
        self.lea(None, x, offset)
    }

    #[match_rule("(Add (Add x y) Const=k)", when = let Some(offset) = imm32(k), priority = 1)]
    #[match_rule("(Add (Add x Const=k) y)", when = let Some(offset) = imm32(k), priority = 1)]
    fn add_three(&mut self, x: Reg, y: Reg, offset: i32) -> Reg {
        self.lea(Some(x), Scaled(y, 1), offset)
    }

    #[match_rule("(Add (Add x y) Const=k)", when = let Some(offset) = imm32(k), priority = 1)]
    #[match_rule("(Add (Add x Const=k) y)", when = let Some(offset) = imm32(k), priority = 1)]
    fn add_three_scaled(&mut self, x: Reg, y: Scaled, offset: i32) -> Reg {
        self.lea(Some(x), y, offset)
    }

    // Multiplication. A shift or an `lea` takes a third of the time of `imul`.

    #[match_rule("(Mul x y)")]
    fn multiply(&mut self, x: Reg, y: RegMem) -> Reg {
        self.modify(Imul, x, y)
    }

    #[match_rule("(Mul x Const=k)", when = imm32(k).is_some(), priority = 1)]
    fn multiply_immediate(&mut self, x: RegMem, k: &ConstNode) -> Reg {
        self.define(Imul, k.ty, (x, k.value))
    }

    #[match_rule("(Mul x Const=k)", when = k.value.count_ones() == 1, priority = 2)]
    fn multiply_by_shift(&mut self, x: Reg, k: &ConstNode) -> Reg {
        self.modify(Shl, x, i64::from(k.value.trailing_zeros()))
    }

    #[match_rule("(Mul x Const{value: 3 | 5 | 9}=k)", priority = 2)]
    fn multiply_by_lea(&mut self, x: Reg, k: &ConstNode) -> Reg {
        self.lea(Some(x), Scaled(x, k.value as u8 - 1), 0)
    }
}
