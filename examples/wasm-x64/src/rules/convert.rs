//! Conversions between types.

use super::float::float;
use super::prelude::*;

/// What [`X64::truncate`] emits.
fn truncation_cost(ty: Type, signed: bool) -> u32 {
    if ty == I64 && !signed { 6 } else { 1 }
}

/// The floats nearest to zero, one on each side, whose integer part is not a value of `ty`.
fn limits(ty: Type, signed: bool, like: Reg) -> (Mem, Mem) {
    let above = 2_f64.powi(size(ty).bits() as i32 - i32::from(signed));
    let next_float = like.size.pick((-above as f32).next_down().into(), (-above).next_down());
    let below = if signed { f64::min(next_float, -above - 1.0) } else { -1.0 };
    (float(below, like), float(above, like))
}

impl X64<'_> {
    /// Widens `x`, which has the size `from`.
    pub(super) fn extend(&mut self, ty: Type, signed: bool, from: Size, x: Arg) -> Reg {
        match (signed, from) {
            (true, Dword) => self.define(Movsxd, ty, x),
            (true, _) => self.define(Movsx, ty, x),
            (false, Dword) => self.define(Mov, I32, x).sized(size(ty)),
            (false, _) => self.define(Movzx, I32, x).sized(size(ty)),
        }
    }

    /// The integer part of a float that is in range.
    fn truncate(&mut self, ty: Type, signed: bool, x: Reg) -> Reg {
        let convert = x.size.pick(Cvttss2si, Cvttsd2si);
        let result = self.define(convert, if signed { ty } else { I64 }, x).sized(size(ty));
        if signed || ty == I32 {
            return result;
        }
        // From 2^63 on, the conversion gives just the top bit. The excess supplies the others.
        let excess = self.modify(x.size.pick(Subss, Subsd), x, float(2_f64.powi(63), x));
        let excess = self.define(convert, I64, excess);
        let overflowed = self.modify(Sar, result, 63);
        let low_bits = self.modify(And, excess, overflowed);
        self.modify(Or, result, low_bits)
    }

    fn compare_float(&mut self, x: Reg, y: Mem) {
        self.effect(x.size.pick(Ucomiss, Ucomisd), (x, y));
    }
}

#[match_rules]
impl X64<'_> {
    #[match_rule("(Extend x)")]
    fn extend_register(&mut self, root: &ExtendNode, x: Reg) -> Reg {
        self.extend(root.ty, root.signed, width(root.from), x.sized(width(root.from)).into())
    }

    #[match_rule(
        "(Extend{signed: false, from: Width::W32} x)",
        when = graph.type_of(x.id()) == Some(I32),
        cost = 0,
        priority = 1
    )]
    fn already_extended(&mut self, x: Reg) -> Reg {
        x.sized(Qword)
    }

    #[match_rule("(Wrap x)")]
    fn wrap(&mut self, x: Reg) -> Reg {
        self.define(Mov, I32, x.sized(Dword))
    }

    #[match_rule("(Bitcast x)")]
    pub(super) fn reinterpret(&mut self, x: Reg) -> Reg {
        let ty = if type_of(x).is_float() { x.size.pick(I32, I64) } else { x.size.pick(F32, F64) };
        self.define(x.size.pick(Movd, Movq), ty, x)
    }

    #[match_rule("(Promote x)")]
    fn promote(&mut self, x: RegMem) -> Reg {
        self.define(Cvtss2sd, F64, x)
    }

    #[match_rule("(Demote x)")]
    fn demote(&mut self, x: RegMem) -> Reg {
        self.define(Cvtsd2ss, F32, x)
    }

    /// An unsigned `i32` is converted as the `i64` that its register already holds.
    #[match_rule("(IntToFloat{signed: true} x)")]
    #[match_rule("(IntToFloat{signed: false, from: I32} x)")]
    fn integer_to_float(&mut self, root: &IntToFloatNode, x: Reg) -> Reg {
        let x = if root.signed { x } else { x.sized(Qword) };
        self.define(size(root.ty).pick(Cvtsi2ss, Cvtsi2sd), root.ty, x)
    }

    /// A value with its top bit set is halved, keeping its lowest bit for the rounding, and the
    /// float is doubled.
    #[match_rule("(IntToFloat{signed: false, from: I64} x)", cost = 10)]
    fn unsigned_to_float(&mut self, root: &IntToFloatNode, x: Reg) -> Reg {
        let (half, lowest) = (self.modify(Shr, x, 1), self.modify(And, x, 1));
        let half = self.modify(Or, half, lowest);
        let one = self.integer(I64, 1);
        self.effect(Test, (x, x));
        let (value, factor) =
            (self.modify(Cmovs, x, half), self.modify(Cmovs, one, constant(2, Qword)));
        let (value, factor) =
            (self.integer_to_float(root, value), self.integer_to_float(root, factor));
        self.modify(value.size.pick(Mulss, Mulsd), value, factor)
    }

    #[match_rule("(FloatToInt x)", cost = 5 + truncation_cost(root.ty, root.signed))]
    fn checked_truncation(&mut self, root: &FloatToIntNode, x: Reg) -> Reg {
        let (below, above) = limits(root.ty, root.signed, x);
        self.compare_float(x, below);
        self.emit(Inst::TrapIf(Cc::P, TrapKind::InvalidConversion));
        self.emit(Inst::TrapIf(Cc::Be, TrapKind::Overflow));
        self.compare_float(x, above);
        self.emit(Inst::TrapIf(Cc::Ae, TrapKind::Overflow));
        self.truncate(root.ty, root.signed, x)
    }

    /// A signed conversion already gives the least integer when it is out of range.
    #[match_rule("(FloatToIntSat x)", cost = 4 + truncation_cost(root.ty, root.signed))]
    fn saturating_truncation(&mut self, root: &FloatToIntSatNode, x: Reg) -> Reg {
        let (below, above) = limits(root.ty, root.signed, x);
        let result = self.truncate(root.ty, root.signed, x);
        let greatest = u64::MAX >> (64 - result.size.bits() + i64::from(root.signed));
        self.compare_float(x, above);
        let result = self.modify(Cmovae, result, constant(greatest, result.size));
        self.compare_float(x, below);
        self.modify(if root.signed { Cmovp } else { Cmovbe }, result, constant(0, result.size))
    }
}
