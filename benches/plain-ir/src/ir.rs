//! An SSA function as an enum in a `Vec`, with only the required methods of `Ir`.

use match_runtime::{Ir, Mirror, Schedule, matchable_node};
use serde::{Deserialize, Serialize};

/// An index into a function's operations.
pub type Id = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Type {
    I32,
    I64,
    F32,
    F64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Width {
    W8,
    W16,
    W32,
    W64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Cond {
    Eq,
    Ne,
    LtS,
    LeS,
    GtS,
    GeS,
    LtU,
    LeU,
    GtU,
    GeU,
}

impl Cond {
    /// The condition that holds with the inputs swapped.
    #[inline]
    pub fn swapped(self) -> Self {
        match self {
            Self::Eq | Self::Ne => self,
            Self::LtS => Self::GtS,
            Self::LeS => Self::GeS,
            Self::GtS => Self::LtS,
            Self::GeS => Self::LeS,
            Self::LtU => Self::GtU,
            Self::LeU => Self::GeU,
            Self::GtU => Self::LtU,
            Self::GeU => Self::LeU,
        }
    }
}

impl Mirror for Cond {
    #[inline]
    fn mirror(&self) -> Option<Self> {
        Some(self.swapped())
    }
}

#[rustfmt::skip]
#[matchable_node(id = Id)]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Op {
    /// The place of a block's parameter, which is no node.
    Parameter,
    /// A float is held as its bits.
    #[node(shareable)]
    Const { ty: Type, value: i64 },
    #[node(commutative)]
    Add { ty: Type, x: Id, y: Id },
    Sub { ty: Type, x: Id, y: Id },
    #[node(commutative)]
    Mul { ty: Type, x: Id, y: Id },
    #[node(commutative)]
    And { ty: Type, x: Id, y: Id },
    #[node(commutative)]
    Or { ty: Type, x: Id, y: Id },
    #[node(commutative)]
    Xor { ty: Type, x: Id, y: Id },
    Shl { ty: Type, x: Id, y: Id },
    ShrS { ty: Type, x: Id, y: Id },
    ShrU { ty: Type, x: Id, y: Id },
    Rotl { ty: Type, x: Id, y: Id },
    #[node(mirror = cond)]
    Cmp { cond: Cond, x: Id, y: Id },
    Eqz { x: Id },
    Select { test: Id, x: Id, y: Id },
    Extend { from: Width, signed: bool, x: Id },
    #[node(reads, data(offset))]
    Load { ty: Type, width: Width, signed: bool, offset: u32, address: Id },
    #[node(writes, results = 0, data(offset))]
    Store { width: Width, offset: u32, address: Id, value: Id },
    /// Any other pure operation.
    #[node(data(code))]
    Compute { code: u32, args: Box<[Id]> },
    /// A call, or any other operation with an effect.
    #[node(writes, data(callee))]
    Call { callee: u32, args: Box<[Id]> },
    #[node(terminator, data(target))]
    Jump { target: u32, args: Box<[Id]> },
    /// `args` are those of `yes`, and then those of `no`.
    #[node(terminator, data(yes, no))]
    Branch { test: Id, yes: u32, no: u32, args: Box<[Id]> },
    /// A return, a trap or a switch.
    #[node(terminator, data(code))]
    Exit { code: u32, args: Box<[Id]> },
}

/// The ids from `start` to `body` are parameters, and those from there to `end` are nodes.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Block {
    pub start: Id,
    pub body: Id,
    pub end: Id,
}

/// Every definition comes before its uses.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Function {
    pub ops: Vec<Op>,
    pub blocks: Vec<Block>,
}

impl Function {
    /// Starts a block, and gives the ids of its parameters.
    pub fn begin_block(&mut self, parameters: usize) -> std::ops::Range<Id> {
        let start = self.ops.len() as Id;
        self.ops.resize(self.ops.len() + parameters, Op::Parameter);
        let body = self.ops.len() as Id;
        self.blocks.push(Block { start, body, end: body });
        start..body
    }

    /// Appends a node to the last block.
    pub fn push(&mut self, op: Op) -> Id {
        self.blocks.last_mut().expect("a block has begun").end += 1;
        self.ops.push(op);
        self.ops.len() as Id - 1
    }

    pub fn node_count(&self) -> usize {
        self.blocks.iter().map(|block| (block.end - block.body) as usize).sum()
    }
}

impl Ir for Function {
    type Id = Id;
    type Node<'a> = &'a Op;

    #[inline]
    fn index(&self, id: Id) -> usize {
        id as usize
    }

    #[inline]
    fn node(&self, id: Id) -> Option<&Op> {
        self.ops.get(id as usize).filter(|op| !matches!(op, Op::Parameter))
    }

    fn schedule(&self, schedule: &mut Schedule<Id>) {
        for (number, block) in self.blocks.iter().enumerate() {
            schedule.block(number);
            schedule.parameters(block.start..block.body);
            schedule.nodes(block.body..block.end);
        }
    }
}
