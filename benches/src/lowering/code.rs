//! The instructions of an x86-like machine, which both selectors emit.
//!
//! A value's register has the value's index, so the two outputs can be compared.

use graph_ir::nodes::{Cond, ConstNode, LoadNode, Width};
use graph_ir::{BlockId, NodeId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reg(u32);

impl Reg {
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl From<NodeId> for Reg {
    #[inline]
    fn from(id: NodeId) -> Self {
        Self(id.index() as u32)
    }
}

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
    AndNot,
    FAdd,
    FSub,
    FMul,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inst {
    Label(u32),
    Constant(Reg, u64),
    Binary(Operation, Reg, Reg, Source),
    Negate(Reg, Reg),
    Not(Reg, Reg),
    Lea(Reg, Address),
    MultiplyAdd(Reg, [Reg; 3]),
    Extend(Reg, Width, bool, Source),
    Load(Reg, Width, bool, Address, u32),
    Store(Width, Address, u32, Source),
    Update(Operation, Address, u32, Source),
    GlobalGet(Reg, u32),
    GlobalSet(u32, Reg),
    Compare(Reg, Source),
    Test(Reg, Source),
    Set(Reg, Flags),
    Select(Reg, Flags, Reg, Reg),
    /// One argument of the next call, jump, branch, return or rare node.
    Argument(Reg),
    Call(Reg, u32),
    Jump(BlockId),
    Branch(Flags, BlockId, BlockId),
    Return,
    /// A node that has no rule.
    Rare(Reg),
}

#[inline]
pub fn immediate(k: &ConstNode) -> Option<i32> {
    i32::try_from(k.value).ok()
}

#[inline]
pub fn scale(k: &ConstNode) -> Option<u8> {
    u8::try_from(k.value).ok().filter(|&shift| shift <= 3)
}

#[inline]
pub fn log2(k: &ConstNode) -> Option<i32> {
    (k.value > 0 && k.value.count_ones() == 1).then(|| k.value.trailing_zeros() as i32)
}

#[inline]
pub fn is_whole(load: &LoadNode) -> bool {
    load.width == Width::of(load.ty)
}
