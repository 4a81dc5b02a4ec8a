//! The operand types that stand for "register, memory or immediate".
//!
//! A rule that takes one of these gets all its forms for free. The matcher folds a load only
//! where that cannot move it past a store or run it twice.

use super::prelude::*;

macro_rules! operand_types {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        pub struct $name(pub Arg);

        impl<B> Operand<B> for $name {}

        impl From<$name> for Arg {
            fn from(operand: $name) -> Self {
                operand.0
            }
        }
    )*};
}

operand_types! {
    /// A register, or memory of exactly the value's size.
    RegMem,
    /// A register or an immediate.
    RegImm,
    /// Any of the three.
    Source,
}

/// The constant as an immediate, if sign-extending 32 bits gives it.
pub fn imm32(k: &ConstNode) -> Option<i32> {
    k.value.try_into().ok()
}

#[match_rules]
impl X64<'_> {
    #[match_rule("x", cost = 0)]
    fn register_or_memory(&mut self, x: Reg) -> RegMem {
        RegMem(x.into())
    }

    #[match_rule("(Load=load at)", when = load.width == Width::of(load.ty), cost = 0)]
    fn memory_operand(&mut self, load: &LoadNode, at: Address) -> RegMem {
        RegMem(at.accessed(load.offset, load.width).into())
    }

    #[match_rule("GlobalGet=get", when = let Some(at) = self.own_global(get.global), cost = 0)]
    fn global_operand(&mut self, get: &GlobalGetNode, at: Place) -> RegMem {
        RegMem(at.sized(size(get.ty)).into())
    }

    #[match_rule("FConst=k", cost = 0)]
    fn float_constant_operand(&mut self, k: &FConstNode) -> RegMem {
        RegMem(constant(k.value.bits(), size(k.value.ty())).into())
    }

    #[match_rule("x", cost = 0)]
    fn register_or_immediate(&mut self, x: Reg) -> RegImm {
        RegImm(x.into())
    }

    #[match_rule("Const=k", when = imm32(k).is_some(), cost = 0)]
    fn immediate(&mut self, k: &ConstNode) -> RegImm {
        RegImm(k.value.into())
    }

    #[match_rule("x", cost = 0)]
    fn source(&mut self, x: RegMem) -> Source {
        Source(x.0)
    }

    #[match_rule("Const=k", when = imm32(k).is_some(), cost = 0)]
    fn immediate_source(&mut self, k: &ConstNode) -> Source {
        Source(k.value.into())
    }
}
