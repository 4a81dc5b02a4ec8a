//! The instructions of an x86-like machine, and the tests that its guards make.
//!
//! A value's register has the value's id, so that the contenders' outputs can be compared.

use match_runtime::Operand;

use crate::ir::{Cond, Type, Width};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reg(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Address {
    Absolute(i32),
    Base(Reg, i32),
    Indexed { base: Reg, index: Reg, shift: u8 },
}

/// The second operand of arithmetic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Reg(Reg),
    Immediate(i32),
    Memory(Address, u32),
}

/// The processor's flags, and the condition under which they mean true.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Flags(pub Cond);

impl<B> Operand<B> for Address {}
impl<B> Operand<B> for Source {}
impl<B> Operand<B> for Flags {}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Add,
    Sub,
    Mul,
    And,
    Or,
    Xor,
    Shl,
    ShrS,
    ShrU,
    Rotl,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inst {
    Label(u32),
    Constant(Reg, [u32; 2]),
    Binary(Operation, Type, Reg, Reg, Source),
    Lea(Reg, Address),
    Extend(Reg, Width, bool, Source),
    Load(Reg, Width, bool, Address, u32),
    Store(Width, Address, u32, Reg),
    StoreImmediate(Width, Address, u32, i32),
    Update(Operation, Width, Address, u32, Reg),
    UpdateImmediate(Operation, Width, Address, u32, i32),
    Compare(Reg, Source),
    Test(Reg, Source),
    Set(Reg, Flags),
    Select(Reg, Flags, Reg, Reg),
    /// One of the list of arguments that the next instruction takes.
    Argument(Reg),
    Compute(Reg, u32),
    Call(Reg, u32),
    Jump(u32),
    Branch(Flags, u32, u32),
    Exit(u32),
    /// The operand of the `Fused` that follows.
    Prefix(Source),
    /// The number of a generated rule, its result, and its registers and immediates.
    Fused(u16, Reg, [u32; 5]),
}

impl Inst {
    /// The value is held in halves, which keeps an instruction at 28 bytes.
    #[inline]
    pub fn constant(to: Reg, value: i64) -> Self {
        Self::Constant(to, [value as u32, (value >> 32) as u32])
    }
}

#[inline]
pub fn immediate(value: i64) -> Option<i32> {
    i32::try_from(value).ok()
}

#[inline]
pub fn byte(value: i64) -> Option<i32> {
    i8::try_from(value).ok().map(i32::from)
}

#[inline]
pub fn scale(value: i64) -> Option<u8> {
    u8::try_from(value).ok().filter(|&shift| shift <= 3)
}

#[inline]
pub fn log2(value: i64) -> Option<i32> {
    (value > 0 && value & (value - 1) == 0).then(|| value.trailing_zeros() as i32)
}

/// Whether a load of `width` fills a value of `ty` without extending it.
#[inline]
pub fn is_whole(ty: Type, width: Width) -> bool {
    width == if matches!(ty, Type::I32 | Type::F32) { Width::W32 } else { Width::W64 }
}
