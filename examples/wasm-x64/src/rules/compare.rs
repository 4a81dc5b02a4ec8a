//! Compares and tests, fused into whatever consumes their flags.
//!
//! An operand's method runs right before its consumer's, so nothing changes the flags in between.
//! A compare is as cheap as testing its saved result, so those with several users are repeated, in a
//! loop too.

use super::prelude::*;

/// Flags that tell whether a value is not zero.
pub struct NonZero(pub Cc);

/// The same, for a value that can only be 0 or 1.
pub struct Boolean(Cc);

impl<B> Operand<B> for NonZero {}
impl<B> Operand<B> for Boolean {}

fn condition(cond: Cond) -> Boolean {
    Boolean(match cond {
        Cond::Eq => Cc::E,
        Cond::Ne => Cc::Ne,
        Cond::LtS => Cc::L,
        Cond::LeS => Cc::Le,
        Cond::GtS => Cc::G,
        Cond::GeS => Cc::Ge,
        Cond::LtU => Cc::B,
        Cond::LeU => Cc::Be,
        Cond::GtU => Cc::A,
        Cond::GeU => Cc::Ae,
    })
}

/// Whether this is an unsigned narrow load, and the constant is a value that it can give.
fn fits_unsigned(load: &LoadNode, k: &ConstNode) -> bool {
    !load.signed && load.width < Width::W32 && (0..1 << load.width.bits()).contains(&k.value)
}

#[match_rules]
impl X64<'_> {
    #[match_rule("x", cost = 2)]
    fn materialize(&mut self, x: Boolean) -> Reg {
        let byte = self.fresh(I32).sized(Byte);
        self.emit(Inst::Define { op: x.0.set(), dst: byte, args: [None, None] });
        self.define(Movzx, I32, byte)
    }

    #[match_rule("x", cost = 0, priority = 1)]
    fn boolean(&mut self, x: Boolean) -> NonZero {
        NonZero(x.0)
    }

    #[match_rule("x")]
    fn test_register(&mut self, x: Reg) -> NonZero {
        self.effect(Test, (x, x));
        NonZero(Cc::Ne)
    }

    #[match_rule("(Load=load at)")]
    fn test_memory(&mut self, load: &LoadNode, at: Address) -> NonZero {
        self.effect(Cmp, (at.accessed(load.offset, load.width), 0));
        NonZero(Cc::Ne)
    }

    #[match_rule("(And x mask)")]
    fn test_bits(&mut self, x: RegMem, mask: RegImm) -> NonZero {
        self.effect(Test, (x, mask));
        NonZero(Cc::Ne)
    }

    #[match_rule("(And (Load=load at) Const=mask)", when = fits_unsigned(load, mask))]
    fn test_narrow_bits(&mut self, load: &LoadNode, at: Address, mask: &ConstNode) -> NonZero {
        self.effect(Test, (at.accessed(load.offset, load.width), mask.value));
        NonZero(Cc::Ne)
    }

    /// `or` sets the flags itself.
    #[match_rule("(Or x y)")]
    fn test_either(&mut self, x: Reg, y: Source) -> NonZero {
        self.modify(Or, x, y);
        NonZero(Cc::Ne)
    }

    #[match_rule("(Eqz x)", cost = 0, duplicate, free)]
    #[match_rule(
        "(Cmp{cond: Cond::Eq} x Const{value: 0})",
        cost = 0,
        priority = 1,
        duplicate,
        free
    )]
    fn is_zero(&mut self, x: NonZero) -> Boolean {
        Boolean(x.0.negated())
    }

    #[match_rule(
        "(Cmp{cond: Cond::Ne} x Const{value: 0})",
        cost = 0,
        priority = 1,
        duplicate,
        free
    )]
    fn is_not_zero(&mut self, x: NonZero) -> Boolean {
        Boolean(x.0)
    }

    // C and Rust compilers narrow and negate a `bool` like this.

    #[match_rule("(And x Const{value: 1})", cost = 0)]
    fn same_boolean(&mut self, x: Boolean) -> Boolean {
        x
    }

    #[match_rule("(Xor x Const{value: 1})", cost = 0)]
    fn opposite_boolean(&mut self, x: Boolean) -> Boolean {
        Boolean(x.0.negated())
    }

    /// `Cmp` has a mirror, so `5 < x` arrives here as `x > 5`.
    #[match_rule("(Cmp x y)", duplicate, free)]
    fn compare(&mut self, root: &CmpNode, x: RegMem, y: RegImm) -> Boolean {
        self.effect(Cmp, (x, y));
        condition(root.cond)
    }

    #[match_rule(
        "(Cmp{cond: Cond::Eq | Cond::Ne | Cond::LtU | Cond::LeU | Cond::GtU | Cond::GeU} (Load=load at) Const=k)",
        when = fits_unsigned(load, k)
    )]
    fn compare_narrow(
        &mut self,
        root: &CmpNode,
        load: &LoadNode,
        at: Address,
        k: &ConstNode,
    ) -> Boolean {
        self.effect(Cmp, (at.accessed(load.offset, load.width), k.value));
        condition(root.cond)
    }

    /// A NaN sets the flags as "below" does, so only "above" is right. `<` arrives mirrored.
    #[match_rule("(FCmp{cond: FCond::Gt | FCond::Ge} x y)", duplicate, free)]
    fn float_order(&mut self, root: &FCmpNode, x: Reg, y: RegMem) -> Boolean {
        self.effect(x.size.pick(Ucomiss, Ucomisd), (x, y));
        Boolean(if root.cond == FCond::Gt { Cc::A } else { Cc::Ae })
    }

    /// Equality would need two flags after `ucomis`, so it goes through a mask.
    #[match_rule("(FCmp{cond: FCond::Eq | FCond::Ne} x y)", cost = 3)]
    fn float_equality(&mut self, root: &FCmpNode, x: Reg, y: RegMem) -> Boolean {
        let equal = self.modify(x.size.pick(Cmpss, Cmpsd), x, (y, super::float::EQUAL));
        let equal = self.define(Movd, I32, equal);
        self.effect(Test, (equal, equal));
        Boolean(if root.cond == FCond::Eq { Cc::Ne } else { Cc::E })
    }

    /// `cmov` reads its memory operand whatever the condition, so a folded load still traps.
    #[match_rule("(Select{ty: I32 | I64} cond x y)")]
    fn select(&mut self, cond: NonZero, x: RegMem, y: Reg) -> Reg {
        self.modify(cond.0.cmov(), y, x)
    }

    /// Floats have no `cmov`. Moves between the register files leave the flags alone.
    #[match_rule("(Select{ty: F32 | F64} cond x y)", cost = 4)]
    fn select_float(&mut self, cond: NonZero, x: Reg, y: Reg) -> Reg {
        let (x, y) = (self.reinterpret(x), self.reinterpret(y));
        let chosen = self.modify(cond.0.cmov(), y, x);
        self.reinterpret(chosen)
    }
}
