//! The plain IR with its program order in a linked list, so that an edit takes constant time.

use std::error::Error;

use match_runtime::{Ir, Replacement, Rewritable, Schedule};
use plain_ir::ir::{Block, Function, Id, Op};

/// The neighbour of the first node, and of the last.
pub const NONE: Id = Id::MAX;

#[derive(Clone, Copy)]
pub struct Link {
    pub previous: Id,
    pub next: Id,
}

/// One list runs through the nodes of all blocks. No rewrite touches a block's terminator.
pub struct Editable {
    pub ops: Vec<Op>,
    pub links: Vec<Link>,
    pub first: Id,
    pub last: Id,
    blocks: Vec<Block>,
}

impl Editable {
    pub fn new(function: &Function) -> Self {
        // Room for new nodes, so that no contender is timed for moving the old ones.
        let room = function.ops.len() * 3 / 2;
        let (mut ops, mut links) = (Vec::with_capacity(room), Vec::with_capacity(room));
        ops.extend_from_slice(&function.ops);
        links.resize(ops.len(), Link { previous: NONE, next: NONE });
        let (mut first, mut last) = (NONE, NONE);
        for id in function.blocks.iter().flat_map(|block| block.body..block.end) {
            links[id as usize].previous = last;
            *links.get_mut(last as usize).map_or(&mut first, |link| &mut link.next) = id;
            last = id;
        }
        Self { ops, links, first, last, blocks: function.blocks.clone() }
    }

    /// The nodes in program order.
    pub fn nodes(&self) -> impl Iterator<Item = Id> {
        self.nodes_between(self.first, self.last)
    }

    fn nodes_between(&self, first: Id, last: Id) -> impl Iterator<Item = Id> {
        let next = move |&id: &Id| (id != last).then(|| self.links[id as usize].next);
        std::iter::successors(Some(first), next)
    }

    #[inline]
    pub fn insert_before(&mut self, op: Op, next: Id) -> Id {
        let id = self.ops.len() as Id;
        let previous = std::mem::replace(&mut self.links[next as usize].previous, id);
        *self.link_after(previous) = id;
        self.ops.push(op);
        self.links.push(Link { previous, next });
        id
    }

    #[inline]
    pub fn unlink(&mut self, id: Id) {
        let Link { previous, next } = self.links[id as usize];
        *self.link_after(previous) = next;
        self.links[next as usize].previous = previous;
    }

    #[inline]
    fn link_after(&mut self, id: Id) -> &mut Id {
        self.links.get_mut(id as usize).map_or(&mut self.first, |link| &mut link.next)
    }

    /// The nodes in program order, with ids that do not depend on how they got there.
    pub fn listing(&self) -> Vec<Op> {
        let mut ids: Vec<_> = (0..self.ops.len() as Id).map(|parameter| !parameter).collect();
        self.nodes().zip(0..).for_each(|(id, place)| ids[id as usize] = place);
        let mut ops: Vec<_> = self.nodes().map(|id| self.ops[id as usize].clone()).collect();
        ops.iter_mut().for_each(|op| for_each_input(op, |id| *id = ids[*id as usize]));
        ops
    }
}

impl Ir for Editable {
    type Id = Id;
    type Node<'a> = &'a Op;

    fn index(&self, id: Id) -> usize {
        id as usize
    }

    fn node(&self, id: Id) -> Option<&Op> {
        self.ops.get(id as usize).filter(|op| !matches!(op, Op::Parameter))
    }

    fn schedule(&self, schedule: &mut Schedule<Id>) {
        let mut first = self.first;
        for (number, block) in self.blocks.iter().enumerate() {
            let terminator = block.end - 1;
            schedule.block(number);
            schedule.parameters(block.start..block.body);
            schedule.nodes(self.nodes_between(first, terminator));
            first = self.links[terminator as usize].next;
        }
    }
}

impl Rewritable for Editable {
    type NewNode = Op;

    fn next_id(&self, staged: &[Op]) -> Id {
        (self.ops.len() + staged.len()) as Id
    }

    fn insert(&mut self, op: Op, before: Id) -> Result<(), Box<dyn Error + Send + Sync>> {
        self.insert_before(op, before);
        Ok(())
    }

    fn replace(&mut self, change: &Replacement<Id>) -> Result<(), Box<dyn Error + Send + Sync>> {
        change.users().iter().for_each(|&user| change.map_edges(&mut self.ops[user as usize]));
        Ok(())
    }

    fn remove(&mut self, node: Id) {
        self.unlink(node);
    }
}

#[inline(always)]
pub fn for_each_input(op: &mut Op, mut visit: impl FnMut(&mut Id)) {
    match op {
        Op::Parameter | Op::Const { .. } => {}
        Op::Add { x, y, .. }
        | Op::Sub { x, y, .. }
        | Op::Mul { x, y, .. }
        | Op::And { x, y, .. }
        | Op::Or { x, y, .. }
        | Op::Xor { x, y, .. }
        | Op::Shl { x, y, .. }
        | Op::ShrS { x, y, .. }
        | Op::ShrU { x, y, .. }
        | Op::Rotl { x, y, .. }
        | Op::Cmp { x, y, .. }
        | Op::Store { address: x, value: y, .. } => {
            visit(x);
            visit(y);
        }
        Op::Eqz { x } | Op::Extend { x, .. } | Op::Load { address: x, .. } => visit(x),
        Op::Select { test, x, y } => [test, x, y].into_iter().for_each(visit),
        Op::Compute { args, .. }
        | Op::Call { args, .. }
        | Op::Jump { args, .. }
        | Op::Exit { args, .. } => args.iter_mut().for_each(visit),
        Op::Branch { test, args, .. } => {
            visit(test);
            args.iter_mut().for_each(visit);
        }
    }
}
