//! The hand-written selector's operands, and its checks that a fold is safe.

use graph_ir::nodes::{ConstNode, LoadNode};
use graph_ir::{Graph, NodeId};
use match_runtime::reflect::Reflect;
use match_runtime::{Ir, Node};
use shapes::Op;

use super::code::{Address, Reg, Source, immediate, is_whole, scale};
use crate::opcodes::Opcodes;

#[derive(Clone, Copy, Default)]
pub struct Facts {
    /// Edges from live nodes.
    pub uses: u32,
    /// The writes and block borders before the node.
    pub epoch: u32,
    pub is_needed: bool,
}

/// An operand that is considered, and needs nothing until it is taken.
#[derive(Clone, Copy)]
pub struct Folded<T> {
    pub value: T,
    pub covered: u32,
    id: NodeId,
}

pub struct Folder<'a> {
    pub graph: &'a Graph,
    pub opcodes: &'a Opcodes,
    pub facts: &'a mut [Facts],
    /// The epoch of the node being selected.
    pub epoch: u32,
}

impl<'a> Folder<'a> {
    #[inline]
    pub fn op(&self, id: NodeId) -> Op {
        self.opcodes.of(self.graph, id)
    }

    #[inline]
    pub fn data<T: Reflect>(&self, id: NodeId) -> &'a T {
        self.graph.get(id).expect("the opcode tells the type")
    }

    #[inline]
    pub fn input(&self, id: NodeId, slot: usize) -> NodeId {
        self.graph
            .node(id)
            .and_then(|node| node.edge(slot, 0))
            .expect("the opcode tells the inputs")
    }

    /// The two inputs as written, and swapped.
    #[inline]
    pub fn orders(&self, id: NodeId) -> [(NodeId, NodeId); 2] {
        let (x, y) = (self.input(id, 0), self.input(id, 1));
        [(x, y), (y, x)]
    }

    #[inline]
    pub fn constant(&self, id: NodeId) -> Option<&'a ConstNode> {
        (self.op(id) == Op::Const).then(|| self.data(id))
    }

    #[inline]
    pub fn is_constant(&self, id: NodeId, value: i64) -> bool {
        self.constant(id).is_some_and(|k| k.value == value)
    }

    #[inline]
    pub fn folds(&self, id: NodeId, op: Op) -> bool {
        self.op(id) == op && self.facts[id.index()].uses == 1
    }

    /// The load at `id`, if it may sink to the node being selected.
    #[inline]
    pub fn load(&self, id: NodeId) -> Option<&'a LoadNode> {
        let sinks = self.folds(id, Op::Load) && self.facts[id.index()].epoch == self.epoch;
        sinks.then(|| self.data(id))
    }

    /// The value whose bits this `Xor` flips.
    #[inline]
    pub fn inverted(&self, xor: NodeId) -> Option<NodeId> {
        self.orders(xor).into_iter().find(|&(_, k)| self.is_constant(k, -1)).map(|(x, _)| x)
    }

    #[inline]
    pub fn scaled(&self, add: NodeId) -> Option<Address> {
        self.orders(add).into_iter().find_map(|(shl, base)| {
            let count = self.folds(shl, Op::Shl).then(|| self.input(shl, 1))?;
            let shift = scale(self.constant(count)?)?;
            Some(Address::Indexed { base: base.into(), index: self.input(shl, 0).into(), shift })
        })
    }

    /// The address at `id`, to which the instruction has `uses` edges.
    #[inline]
    pub fn address(&self, id: NodeId, uses: u32) -> Folded<Address> {
        let folded = match self.op(id) {
            Op::Const => immediate(self.data(id)).map(|offset| (Address::Absolute(offset), 1)),
            Op::Add if self.facts[id.index()].uses == uses => Some(self.sum(id)),
            _ => None,
        };
        let (value, covered) = folded.unwrap_or((Address::Base(id.into(), 0), 0));
        Folded { value, covered, id }
    }

    #[inline]
    fn sum(&self, add: NodeId) -> (Address, u32) {
        let orders @ [(base, index), _] = self.orders(add);
        let displaced = |(base, k): (NodeId, NodeId)| {
            Some((Address::Base(base.into(), immediate(self.constant(k)?)?), 2))
        };
        (self.scaled(add).map(|address| (address, 3)))
            .or_else(|| orders.into_iter().find_map(displaced))
            .unwrap_or((Address::Indexed { base: base.into(), index: index.into(), shift: 0 }, 1))
    }

    #[inline]
    pub fn source(&self, id: NodeId) -> Folded<Source> {
        if let Some(value) = self.constant(id).and_then(immediate) {
            return Folded { value: Source::Immediate(value), covered: 1, id };
        }
        match self.load(id).filter(|load| is_whole(load)) {
            Some(load) => {
                let Folded { value, covered, .. } = self.address(load.address, 1);
                Folded { value: Source::Memory(value, load.offset), covered: covered + 1, id }
            }
            None => Folded { value: Source::Reg(id.into()), covered: 0, id },
        }
    }

    /// The inputs in the order that covers more, and whether that is the swapped one.
    #[inline]
    pub fn operands(&self, id: NodeId, may_swap: bool) -> (NodeId, Folded<Source>, bool) {
        let [(x, y), _] = self.orders(id);
        let second = self.source(y);
        match may_swap.then(|| self.source(x)) {
            Some(first) if first.covered > second.covered => (y, first, true),
            _ => (x, second, false),
        }
    }

    #[inline]
    pub fn reg(&mut self, id: impl Into<Reg>) -> Reg {
        let reg = id.into();
        self.facts[reg.index()].is_needed = true;
        reg
    }

    #[inline]
    pub fn take_address(&mut self, address: Address) -> Address {
        match address {
            Address::Absolute(_) => address,
            Address::Base(base, offset) => Address::Base(self.reg(base), offset),
            Address::Indexed { base, index, shift } => {
                Address::Indexed { base: self.reg(base), index: self.reg(index), shift }
            }
        }
    }

    #[inline]
    pub fn take_source(&mut self, source: Folded<Source>) -> Source {
        match source.value {
            Source::Reg(reg) => Source::Reg(self.reg(reg)),
            Source::Immediate(_) => source.value,
            Source::Memory(address, offset) => {
                self.facts[source.id.index()].is_needed = false;
                Source::Memory(self.take_address(address), offset)
            }
        }
    }
}
