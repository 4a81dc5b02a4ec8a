//! Division and remainder. Code tests for a zero divisor; the processor's own fault, which can
//! then only mean overflow, becomes that trap.

use super::prelude::*;

#[node_group(fields(ty: Type))]
#[derive(Clone, Copy)]
pub enum Division {
    DivS,
    DivU,
    RemS,
    RemU,
}

impl DivisionNode {
    fn signed(&self) -> bool {
        matches!(self.kind, Division::DivS | Division::RemS)
    }

    fn remainder(&self) -> bool {
        matches!(self.kind, Division::RemS | Division::RemU)
    }

    /// The magnitude of a constant divisor, if a multiplication can take the division's place.
    fn magnitude(&self, k: &ConstNode) -> Option<u64> {
        let magnitude = if self.signed() { k.value.unsigned_abs() } else { unsigned(k) };
        (magnitude > 1 && imm32(k).is_some()).then_some(magnitude)
    }

    fn multiplication_cost(&self) -> u32 {
        let quotient = match (self.signed(), self.ty) {
            (false, I32) => 2,
            _ => 6,
        };
        quotient + if self.remainder() { 2 } else { 0 }
    }
}

fn unsigned(k: &ConstNode) -> u64 {
    size(k.ty).pick(u64::from(k.value as u32), k.value as u64)
}

/// `2^exponent / divisor + 1`, modulo `2^64`.
fn reciprocal(exponent: i64, divisor: u64) -> i64 {
    ((u128::MAX >> (128 - exponent)) / u128::from(divisor)
        + 1
        + u128::from(divisor.is_power_of_two())) as i64
}

// The quotients are those of Granlund and Montgomery, "Division by invariant integers using
// multiplication". `log` is the divisor's logarithm, rounded up.
impl X64<'_> {
    /// Returns `rax` and `rdx`.
    fn wide(&mut self, op: Mnemonic, low: Reg, high: Option<Reg>, y: Reg) -> [Reg; 2] {
        let dst = [self.fresh(type_of(low)), self.fresh(type_of(low))];
        self.emit(Inst::Wide { op, dst, low, high, y: y.into() });
        dst
    }

    /// Returns the quotient and the remainder, and traps as `kind` does.
    fn division(&mut self, kind: Division, x: Reg, mut y: Reg) -> [Reg; 2] {
        self.effect(Test, (y, y));
        self.emit(Inst::TrapIf(Cc::E, TrapKind::DivideByZero));
        if let Division::RemS = kind {
            // The remainder by -1 must not overflow, and equals that by 1.
            self.effect(Cmp, (y, -1));
            y = self.modify(Cmove, y, constant(1, y.size));
        }
        let (divide, high) = match kind {
            Division::DivS | Division::RemS => (Idiv, self.modify(Sar, x, x.size.bits() - 1)),
            Division::DivU | Division::RemU => (Div, self.integer(type_of(x), 0)),
        };
        self.wide(divide, x, Some(high), y)
    }

    fn high_product(&mut self, op: Mnemonic, x: Reg, factor: i64) -> Reg {
        let factor = self.integer(I64, factor);
        self.wide(op, factor, None, x.sized(Qword))[1]
    }

    fn unsigned_quotient(&mut self, x: Reg, divisor: u64, log: i64) -> Reg {
        if x.size == Dword {
            return self.high_product(Mul, x, reciprocal(64, divisor)).sized(Dword);
        }
        // The factor has 65 bits. This adds its top one without overflowing.
        let high = self.high_product(Mul, x, reciprocal(64 + log, divisor));
        let rest = self.modify(Sub, x, high);
        let half = self.modify(Shr, rest, 1);
        let sum = self.modify(Add, half, high);
        self.modify(Shr, sum, log - 1)
    }

    fn signed_quotient(&mut self, x: Reg, divisor: u64, log: i64, negative: bool) -> Reg {
        let factor = reciprocal(x.size.bits() - 1 + log, divisor);
        let floor = if x.size == Dword {
            let wide = self.define(Movsxd, I64, x);
            let factor = self.integer(I64, factor);
            let product = self.modify(Imul, wide, factor);
            self.modify(Sar, product, 31 + log).sized(Dword)
        } else {
            let high = self.high_product(Imul, x, factor);
            let sum = self.modify(Add, high, x);
            self.modify(Sar, sum, log - 1)
        };
        let sign = self.modify(Sar, x, x.size.bits() - 1);
        if negative { self.modify(Sub, sign, floor) } else { self.modify(Sub, floor, sign) }
    }
}

#[match_rules]
impl X64<'_> {
    #[match_rule("(Division=op x y)", cost = if matches!(op.kind, Division::RemS) { 6 } else { 4 })]
    fn divide(&mut self, op: &DivisionNode, x: Reg, y: Reg) -> Reg {
        self.division(op.kind, x, y)[usize::from(op.remainder())]
    }

    #[match_rule("(Division=op x Const=k)", when = let Some(divisor) = op.magnitude(k), cost = op.multiplication_cost())]
    fn divide_by_constant(
        &mut self,
        op: &DivisionNode,
        x: Reg,
        k: &ConstNode,
        divisor: u64,
    ) -> Reg {
        let log = i64::from((divisor - 1).ilog2() + 1);
        let quotient = match op.signed() {
            true => self.signed_quotient(x, divisor, log, k.value < 0),
            false => self.unsigned_quotient(x, divisor, log),
        };
        if !op.remainder() {
            return quotient;
        }
        let multiple = self.define(Imul, op.ty, (quotient, k.value));
        self.modify(Sub, x, multiple)
    }

    // One division serves both. Whichever comes first, the pair traps exactly as the quotient does.

    #[match_rule("[(DivS=op x y) (RemS x y)]", cost = 4)]
    #[match_rule("[(DivU=op x y) (RemU x y)]", cost = 4)]
    fn quotient_and_remainder(&mut self, op: &DivisionNode, x: Reg, y: Reg) -> [Reg; 2] {
        self.division(op.kind, x, y)
    }

    #[match_rule("[(RemS x y) (DivS=op x y)]", cost = 4)]
    #[match_rule("[(RemU x y) (DivU=op x y)]", cost = 4)]
    fn remainder_and_quotient(&mut self, op: &DivisionNode, x: Reg, y: Reg) -> [Reg; 2] {
        let [quotient, remainder] = self.division(op.kind, x, y);
        [remainder, quotient]
    }

    #[match_rule("(DivU x Const=k)", when = unsigned(k).is_power_of_two(), priority = 1)]
    fn divide_by_shift(&mut self, x: Reg, k: &ConstNode) -> Reg {
        self.modify(Shr, x, i64::from(k.value.trailing_zeros()))
    }

    #[match_rule("(RemU x Const=k)", when = k.value.count_ones() == 1 && imm32(k).is_some(), priority = 1)]
    fn remainder_by_mask(&mut self, x: Reg, k: &ConstNode) -> Reg {
        self.modify(And, x, k.value - 1)
    }
}
