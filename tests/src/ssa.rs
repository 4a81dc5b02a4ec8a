//! An IR with blocks, phis, memory tokens and frame states.

use std::error::Error;

use match_runtime::{Ir, Replacement, Rewritable, Schedule, matchable_node};

pub type Id = usize;

/// Added to a node's id, it names the second result.
pub const SECOND: Id = 1 << 20;

#[matchable_node(id = Id)]
#[derive(Clone, Debug, PartialEq)]
pub enum Op {
    Input(u8),
    #[node(shareable)]
    Const(i64),
    #[node(commutative)]
    Add(Id, Id),
    #[node(commutative)]
    Mul(Id, Id),
    #[node(commutative, results = 2)]
    MulOverflow(Id, Id),
    /// The first memory token.
    Start,
    #[node(inputs(p), ordering(memory), reads)]
    Load {
        p: Id,
        memory: Id,
    },
    #[node(inputs(p, v), ordering(memory), writes, results = 0)]
    Store {
        p: Id,
        v: Id,
        memory: Id,
    },
    #[node(inputs(x), late(state), writes)]
    Call {
        x: Id,
        state: Vec<Id>,
    },
    #[node(phi, data(from))]
    Phi {
        values: Vec<Id>,
        from: Vec<usize>,
    },
    #[node(terminator)]
    Jump(u32),
    /// Goes to the first block unless the value is zero.
    #[node(terminator)]
    Branch(Id, u32, u32),
    #[node(terminator)]
    Return(Vec<Id>),
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub loop_depth: u32,
    pub nodes: Vec<Id>,
}

#[derive(Clone, Debug, Default)]
pub struct Function {
    pub ops: Vec<Op>,
    pub blocks: Vec<Block>,
}

impl Function {
    /// Each block is its loop depth and its nodes, whose ids count up from 0.
    pub fn of<const N: usize>(blocks: [(u32, Vec<Op>); N]) -> Self {
        let mut function = Self::default();
        for (loop_depth, ops) in blocks {
            function.begin_block(loop_depth);
            ops.into_iter().for_each(|op| _ = function.push(op));
        }
        function
    }

    pub fn begin_block(&mut self, loop_depth: u32) -> usize {
        self.blocks.push(Block { loop_depth, nodes: Vec::new() });
        self.blocks.len() - 1
    }

    pub fn push(&mut self, op: Op) -> Id {
        self.blocks.last_mut().expect("a block has begun").nodes.push(self.ops.len());
        self.ops.push(op);
        self.ops.len() - 1
    }

    pub fn live_ops(&self) -> Vec<&Op> {
        self.blocks.iter().flat_map(|block| &block.nodes).map(|&id| &self.ops[id]).collect()
    }
}

impl Ir for Function {
    type Id = Id;
    type Node<'a> = &'a Op;

    fn index(&self, id: Id) -> usize {
        id % SECOND
    }

    fn node(&self, id: Id) -> Option<&Op> {
        self.ops.get(id)
    }

    fn result_of(&self, id: Id) -> Option<(Id, usize)> {
        Some((id.checked_sub(SECOND)?, 1))
    }

    fn predecessor(&self, phi: Id, index: usize) -> Option<usize> {
        let Op::Phi { from, .. } = &self.ops[phi] else { return None };
        from.get(index).copied()
    }

    fn schedule(&self, schedule: &mut Schedule<Id>) {
        for (number, block) in self.blocks.iter().enumerate() {
            schedule.block(number);
            schedule.loop_depth(block.loop_depth);
            schedule.nodes(block.nodes.iter().copied());
        }
    }
}

impl Rewritable for Function {
    type NewNode = Op;

    fn next_id(&self, staged: &[Op]) -> Id {
        self.ops.len() + staged.len()
    }

    fn insert(&mut self, op: Op, before: Id) -> Result<(), Box<dyn Error + Send + Sync>> {
        let mut blocks = self.blocks.iter_mut().map(|block| &mut block.nodes);
        let (at, nodes) = blocks
            .find_map(|nodes| Some((nodes.iter().position(|&id| id == before)?, nodes)))
            .ok_or("no such node")?;
        nodes.insert(at, self.ops.len());
        self.ops.push(op);
        Ok(())
    }

    fn replace(&mut self, change: &Replacement<Id>) -> Result<(), Box<dyn Error + Send + Sync>> {
        change.edges().for_each(|edge| edge.apply(&mut self.ops[edge.user()]));
        Ok(())
    }

    fn remove(&mut self, node: Id) {
        self.blocks.iter_mut().for_each(|block| block.nodes.retain(|&id| id != node));
    }
}
