//! Counting bits, and the BMI1 idioms.

use super::prelude::*;

#[match_rules]
impl X64<'_> {
    #[match_rule("(Clz x)", when = self.features.lzcnt, priority = 1)]
    fn lzcnt(&mut self, root: &ClzNode, x: RegMem) -> Reg {
        self.define(Lzcnt, root.ty, x)
    }

    #[match_rule("(Clz x)", cost = 3)]
    fn plain_clz(&mut self, x: Reg) -> Reg {
        let bits = x.size.bits();
        let highest = self.define(Bsr, type_of(x), x);
        let highest = self.modify(Cmove, highest, constant(2 * bits as u64 - 1, x.size));
        self.modify(Xor, highest, bits - 1)
    }

    #[match_rule("(Ctz x)", when = self.features.bmi1, priority = 1)]
    fn tzcnt(&mut self, root: &CtzNode, x: RegMem) -> Reg {
        self.define(Tzcnt, root.ty, x)
    }

    #[match_rule("(Ctz x)", cost = 2)]
    fn plain_ctz(&mut self, x: Reg) -> Reg {
        let lowest = self.define(Bsf, type_of(x), x);
        self.modify(Cmove, lowest, constant(x.size.bits() as u64, x.size))
    }

    #[match_rule("(Popcnt x)", when = self.features.popcnt, priority = 1)]
    fn popcnt(&mut self, root: &PopcntNode, x: RegMem) -> Reg {
        self.define(Popcnt, root.ty, x)
    }

    /// Sums neighbouring bits, pairs and nibbles, and then all the bytes by a multiplication.
    #[match_rule("(Popcnt x)", cost = 14)]
    fn plain_popcnt(&mut self, x: Reg) -> Reg {
        let in_every_byte = |byte| constant(u64::from_le_bytes([byte; 8]), x.size);
        let mut sums = x;
        for (distance, mask) in [(1, 0x55), (2, 0x33), (4, 0x0f)] {
            let upper = self.modify(Shr, sums, distance);
            let upper = self.modify(And, upper, in_every_byte(mask));
            let lower = self.modify(And, sums, in_every_byte(mask));
            sums = self.modify(Add, upper, lower);
        }
        let total = self.modify(Imul, sums, in_every_byte(1));
        self.modify(Shr, total, x.size.bits() - 8)
    }

    #[match_rule("(And (Xor x Const{value: -1}) y)", when = self.features.bmi1)]
    fn and_not(&mut self, root: &AndNode, x: Reg, y: RegMem) -> Reg {
        self.define(Andn, root.ty, (x, y))
    }

    #[match_rule("(And x (Add x Const{value: -1}))", when = self.features.bmi1)]
    #[match_rule("(And x (Sub x Const{value: 1}))", when = self.features.bmi1)]
    fn clear_lowest_bit(&mut self, x: Reg) -> Reg {
        self.define(Blsr, type_of(x), x)
    }

    #[match_rule("(And x (Sub Const{value: 0} x))", when = self.features.bmi1)]
    fn isolate_lowest_bit(&mut self, x: Reg) -> Reg {
        self.define(Blsi, type_of(x), x)
    }

    #[match_rule("(Xor x (Add x Const{value: -1}))", when = self.features.bmi1)]
    fn mask_to_lowest_bit(&mut self, x: Reg) -> Reg {
        self.define(Blsmsk, type_of(x), x)
    }

    /// No immediate holds this mask, but a 32-bit move applies it.
    #[match_rule("(And x Const{value: 0xffff_ffff})", priority = 1)]
    fn keep_low_half(&mut self, x: Reg) -> Reg {
        self.define(Mov, I32, x.sized(Dword)).sized(Qword)
    }
}
