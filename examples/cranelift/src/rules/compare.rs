//! The condition flags. An operand is built right before its consumer, so nothing clobbers them.

use super::operands::{Flexible, width_letter};
use super::prelude::*;

/// The condition under which the flags, just set, mean true.
pub struct Flags(pub &'static str);

impl<B> Operand<B> for Flags {}

impl From<IntCC> for Flags {
    fn from(cond: IntCC) -> Self {
        Self(match cond {
            IntCC::Equal => "eq",
            IntCC::NotEqual => "ne",
            IntCC::SignedLessThan => "lt",
            IntCC::SignedGreaterThanOrEqual => "ge",
            IntCC::SignedGreaterThan => "gt",
            IntCC::SignedLessThanOrEqual => "le",
            IntCC::UnsignedLessThan => "lo",
            IntCC::UnsignedGreaterThanOrEqual => "hs",
            IntCC::UnsignedGreaterThan => "hi",
            IntCC::UnsignedLessThanOrEqual => "ls",
        })
    }
}

#[match_rules]
impl Arm<'_> {
    #[match_rule("x")]
    fn is_nonzero(&mut self, x: Reg) -> Flags {
        self.emit(match x.ty {
            I32 | I64 => format!("cmp {x}, #0"),
            narrow => format!("tst {x}, #{}", (1 << narrow.bits()) - 1),
        });
        Flags("ne")
    }

    // Comparing again is cheaper than keeping the answer in a register and testing that.
    #[match_rule("(Icmp{ty: I32 | I64}=c x y)", duplicate)]
    fn compare(&mut self, c: &IcmpNode, x: Reg, y: Flexible) -> Flags {
        self.emit(format!("cmp {x}, {}", y.0));
        c.cond.into()
    }

    // Sign extension keeps the unsigned order too.
    #[match_rule("(Icmp=c x y)", when = c.ty.bits() < 32, cost = 2)]
    fn compare_narrow(&mut self, c: &IcmpNode, x: Reg, y: Reg) -> Flags {
        let extend = format!("sxt{}", width_letter(c.ty.bytes()));
        let x = self.temporary(I32, &extend, x);
        self.emit(format!("cmp {x}, {y}, {extend}"));
        c.cond.into()
    }

    // This covers the addition, so it applies only where nothing needs the sum.
    #[match_rule("(UaddOverflow{ty: I32 | I64}.1 x y)")]
    fn carries(&mut self, x: Reg, y: Flexible) -> Flags {
        self.emit(format!("cmn {x}, {}", y.0));
        Flags("hs")
    }

    #[match_rule("flags")]
    fn flags_to_register(&mut self, flags_id: Id, flags: Flags) -> Reg {
        self.define(flags_id, "cset", flags.0)
    }

    #[match_rule("(Select flags x y)")]
    fn select(&mut self, root: Id, flags: Flags, x: Reg, y: Reg) -> Reg {
        self.define(root, "csel", format!("{x}, {y}, {}", flags.0))
    }
}
