//! Integer arithmetic. What reads the upper bits of a register is covered for 32 and 64 bits only.

use super::operands::{Flexible, Shifted};
use super::prelude::*;

#[match_rules]
impl Arm<'_> {
    #[match_rule("Iconst=k")]
    fn constant(&mut self, root: Id, k: &IconstNode) -> Reg {
        self.define(root, "mov", format!("#{}", k.value))
    }

    #[match_rule("(Iadd x y)")]
    fn add(&mut self, root: Id, x: Reg, y: Flexible) -> Reg {
        self.define(root, "add", format!("{x}, {}", y.0))
    }

    #[match_rule("(Isub x y)")]
    fn sub(&mut self, root: Id, x: Reg, y: Flexible) -> Reg {
        self.define(root, "sub", format!("{x}, {}", y.0))
    }

    #[match_rule("(Iadd x Iconst{value: -4095..0}=k)", priority = 1)]
    fn add_negative(&mut self, root: Id, x: Reg, k: &IconstNode) -> Reg {
        self.define(root, "sub", format!("{x}, #{}", -k.value))
    }

    #[match_rule("(Imul x y)")]
    fn mul(&mut self, root: Id, x: Reg, y: Reg) -> Reg {
        self.define(root, "mul", format!("{x}, {y}"))
    }

    // A multiplication is the dearest thing to fold, so it beats any other operand.
    #[match_rule("(Iadd (Imul a b) c)", priority = 2)]
    fn madd(&mut self, root: Id, a: Reg, b: Reg, c: Reg) -> Reg {
        self.define(root, "madd", format!("{a}, {b}, {c}"))
    }

    #[match_rule("(Isub c (Imul a b))")]
    fn msub(&mut self, root: Id, a: Reg, b: Reg, c: Reg) -> Reg {
        self.define(root, "msub", format!("{a}, {b}, {c}"))
    }

    #[match_rule("(Udiv{ty: I32 | I64} x y)", cost = 2)]
    fn udiv(&mut self, root: Id, x: Reg, y: Reg) -> Reg {
        self.emit(format!("cbz {y}, int_divz"));
        self.define(root, "udiv", format!("{x}, {y}"))
    }

    #[match_rule("(UaddOverflow{ty: I32 | I64} x y)", cost = 2)]
    fn add_with_carry_out(&mut self, root: Id, x: Reg, y: Flexible) -> (Reg, Reg) {
        let sum = self.define(root, "adds", format!("{x}, {}", y.0));
        let carry = self.results(root)[1];
        self.emit(format!("cset {carry}, hs"));
        (sum, carry)
    }

    #[match_rule("(Logic=op x y)")]
    fn logic(&mut self, root: Id, op: &LogicNode, x: Reg, y: Shifted) -> Reg {
        let mnemonic = match op.kind {
            Logic::Band => "and",
            Logic::Bor => "orr",
            Logic::Bxor => "eor",
        };
        self.define(root, mnemonic, format!("{x}, {}", y.0))
    }

    #[match_rule("(Shift{ty: I32 | I64}=shift x amount)")]
    fn shift(&mut self, root: Id, shift: &ShiftNode, x: Reg, amount: Reg) -> Reg {
        self.define(root, shift.mnemonic(), format!("{x}, {}", amount.seen_as(shift.ty)))
    }

    #[match_rule("(Shift{ty: I32 | I64}=shift x Iconst=k)")]
    fn shift_by_constant(&mut self, root: Id, shift: &ShiftNode, x: Reg, k: &IconstNode) -> Reg {
        self.define(root, shift.mnemonic(), format!("{x}, #{}", shift.amount(k)))
    }

    #[match_rule("(Extend=extend x)")]
    fn extend(&mut self, root: Id, extend: &ExtendNode, x: Reg) -> Reg {
        self.define(root, &extend.mnemonic(), x)
    }

    #[match_rule("(Ireduce x)", cost = 0)]
    fn reduce(&mut self, root: Id, x: Reg) -> Reg {
        x.seen_as(self.result(root).ty)
    }
}
