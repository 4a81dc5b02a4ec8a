//! Instructions, grouped by how they use registers, and the functions made of them.

use iced_x86::Mnemonic;

use super::{Arg, Class, Mem, Reg};
use crate::trap::TrapKind;

/// A condition on the flags, in hardware order: neighbours are each other's negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cc {
    /// Unsigned below.
    B,
    /// Unsigned above or equal.
    Ae,
    /// Equal, or zero.
    E,
    /// Not equal.
    Ne,
    /// Unsigned below or equal.
    Be,
    /// Unsigned above.
    A,
    /// Negative.
    S,
    /// Not negative.
    Ns,
    /// Parity: a float compare saw a NaN.
    P,
    /// No parity.
    Np,
    /// Signed less.
    L,
    /// Signed greater or equal.
    Ge,
    /// Signed less or equal.
    Le,
    /// Signed greater.
    G,
}

const CONDITIONS: [(Cc, Mnemonic, Mnemonic, Mnemonic); 14] = {
    use Mnemonic::*;
    [
        (Cc::B, Jb, Setb, Cmovb),
        (Cc::Ae, Jae, Setae, Cmovae),
        (Cc::E, Je, Sete, Cmove),
        (Cc::Ne, Jne, Setne, Cmovne),
        (Cc::Be, Jbe, Setbe, Cmovbe),
        (Cc::A, Ja, Seta, Cmova),
        (Cc::S, Js, Sets, Cmovs),
        (Cc::Ns, Jns, Setns, Cmovns),
        (Cc::P, Jp, Setp, Cmovp),
        (Cc::Np, Jnp, Setnp, Cmovnp),
        (Cc::L, Jl, Setl, Cmovl),
        (Cc::Ge, Jge, Setge, Cmovge),
        (Cc::Le, Jle, Setle, Cmovle),
        (Cc::G, Jg, Setg, Cmovg),
    ]
};

impl Cc {
    /// The condition that holds when this one does not.
    pub fn negated(self) -> Self {
        CONDITIONS[self as usize ^ 1].0
    }

    /// The jump on this condition.
    pub fn jump(self) -> Mnemonic {
        CONDITIONS[self as usize].1
    }

    /// The instruction that writes this condition to a byte.
    pub fn set(self) -> Mnemonic {
        CONDITIONS[self as usize].2
    }

    /// The move on this condition.
    pub fn cmov(self) -> Mnemonic {
        CONDITIONS[self as usize].3
    }
}

/// A transfer to a block, with the values of its parameters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edge {
    /// An index into [`Function::blocks`].
    pub block: usize,
    /// One register for each parameter of the block.
    pub args: Vec<Reg>,
}

/// What a call enters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Callee {
    /// A function that the module defines, by its WebAssembly index.
    Direct(u32),
    /// The code of the function record that the register points to.
    Record(Reg),
}

/// One instruction. Each is one machine instruction unless its description says otherwise.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Inst {
    /// `op dst, args..`, where `dst` is only written: `mov`, `lea`, `andn`.
    Define {
        /// The operation.
        op: Mnemonic,
        /// The result.
        dst: Reg,
        /// The operands.
        args: [Option<Arg>; 2],
    },
    /// `op dst, args..`, where `dst` starts as `x`: `add`, `neg`, `cmov`. The allocator gives
    /// both one register, and puts a shift count in `cl`.
    Modify {
        /// The operation.
        op: Mnemonic,
        /// The result.
        dst: Reg,
        /// The operand that is overwritten.
        x: Reg,
        /// The other operands.
        args: [Option<Arg>; 2],
    },
    /// `op args..`, which writes only memory or flags: stores, `cmp`, `add [m], r`.
    Effect {
        /// The operation.
        op: Mnemonic,
        /// The operands.
        args: [Option<Arg>; 2],
    },
    /// A multiplication or division on `rdx:rax`.
    Wide {
        /// The operation.
        op: Mnemonic,
        /// What it leaves in `rax` and `rdx`.
        dst: [Reg; 2],
        /// What it takes in `rax`.
        low: Reg,
        /// What a division takes in `rdx`.
        high: Option<Reg>,
        /// The explicit operand.
        y: Arg,
    },
    /// A call. Values that do not fit in registers are moved by other instructions.
    Call {
        /// What it enters.
        callee: Callee,
        /// The arguments that travel in registers.
        args: Vec<Reg>,
        /// The results that travel in registers.
        results: Vec<Reg>,
    },
    /// A conditional jump to the code that raises a trap.
    TrapIf(Cc, TrapKind),
    /// Ends a block with a jump to the code that raises a trap.
    Trap(TrapKind),
    /// Ends a block with a jump, or with nothing if the target comes next.
    Jump(Edge),
    /// Ends a block with a conditional jump, and a second jump unless a target comes next.
    Branch(Cc, Box<[Edge; 2]>),
    /// Ends a block with a jump through a table (four machine instructions).
    Switch {
        /// A valid index into `targets`.
        index: Reg,
        /// Blocks without parameters.
        targets: Vec<usize>,
    },
    /// Ends a block with the epilogue, given the results that travel in registers.
    Return(Vec<Reg>),
}

impl Inst {
    /// A copy of the whole of `from` to `to`, of which at most one is in memory.
    pub(crate) fn copy(to: Arg, from: Arg) -> Self {
        let op = match (to, from) {
            (Arg::Reg(reg), Arg::Reg(_)) if reg.class == Class::Float => Mnemonic::Movaps,
            (Arg::Reg(reg), _) | (_, Arg::Reg(reg)) => move_for(reg),
            _ => Mnemonic::Mov,
        };
        match to {
            Arg::Reg(dst) => Self::Define { op, dst, args: [Some(from), None] },
            _ => Self::Effect { op, args: [Some(to), Some(from)] },
        }
    }

    /// The memory operand, if there is one.
    pub(crate) fn memory(&self) -> Option<&Mem> {
        let (Self::Define { args, .. } | Self::Modify { args, .. } | Self::Effect { args, .. }) =
            self
        else {
            return None;
        };
        args.iter().find_map(|arg| match arg {
            Some(Arg::Mem(mem)) => Some(mem),
            _ => None,
        })
    }

    /// The blocks that this instruction may continue in, with repeats.
    pub(crate) fn targets_mut(&mut self) -> Vec<&mut usize> {
        match self {
            Self::Jump(edge) => vec![&mut edge.block],
            Self::Branch(_, edges) => edges.iter_mut().map(|edge| &mut edge.block).collect(),
            Self::Switch { targets, .. } => targets.iter_mut().collect(),
            _ => Vec::new(),
        }
    }
}

/// The instruction that moves `reg` to or from memory.
fn move_for(reg: Reg) -> Mnemonic {
    match reg.class {
        Class::Int => Mnemonic::Mov,
        Class::Float => reg.size.pick(Mnemonic::Movss, Mnemonic::Movsd),
    }
}

/// Instructions that run in sequence; the last one leaves the block.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Block {
    /// What its predecessors pass. The first block's are the arguments that come in registers.
    pub params: Vec<Reg>,
    /// Its instructions.
    pub insts: Vec<Inst>,
}

/// A function in SSA form. It prints as a listing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Function {
    /// Its blocks in layout order, the entry first.
    pub blocks: Vec<Block>,
    /// Virtual registers are numbered below this.
    pub registers: u32,
}

impl Function {
    /// Its instructions in layout order.
    pub fn instructions(&self) -> impl Iterator<Item = &Inst> {
        self.blocks.iter().flat_map(|block| &block.insts)
    }
}
