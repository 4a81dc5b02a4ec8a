//! Addresses in linear memory: `[r15 + index * scale + offset]`.
//!
//! Guard pages do the bounds check, so it belongs to the access and loads can fold. The processor
//! adds in 64 bits while `i32` arithmetic wraps, so arithmetic folds only where it cannot wrap.

use super::prelude::*;

pub struct Address {
    index: Option<(Reg, u8)>,
    offset: u32,
}

impl<B> Operand<B> for Address {}

impl Address {
    /// The memory that a load or store with this offset and width touches.
    pub fn accessed(self, offset: u32, bytes: Width) -> Mem {
        let offset = (self.offset + offset) as i32;
        Place::Sum { base: Some(HEAP), index: self.index, offset }.sized(width(bytes))
    }
}

/// A constant that any access can add to its own offset.
fn displacement(k: &ConstNode) -> Option<u32> {
    k.value.try_into().ok().filter(|&offset| offset < OFFSET_LIMIT)
}

/// A bound on an unsigned value that its own node shows.
fn upper_bound(graph: &Graph, value: NodeId) -> Option<u32> {
    let constant = |id| graph.get::<ConstNode>(id).filter(|k| k.ty == I32).map(|k| k.value as u32);
    if let Some(load) = graph.get::<LoadNode>(value) {
        (!load.signed && load.width < Width::W32).then(|| (1 << load.width.bits()) - 1)
    } else if let Some(and) = graph.get::<AndNode>(value) {
        constant(and.y).or_else(|| constant(and.x))
    } else {
        constant(graph.get::<ShrUNode>(value)?.y).map(|count| u32::MAX.wrapping_shr(count))
    }
}

/// Whether `(index << shift) + offset` is sure to fit in 32 bits.
fn cannot_wrap(graph: &Graph, index: NodeId, shift: i64, offset: u32) -> bool {
    upper_bound(graph, index)
        .is_some_and(|most| (u64::from(most) << shift) + u64::from(offset) < 1 << 32)
}

#[match_rules]
impl X64<'_> {
    #[match_rule("pointer", cost = 0)]
    fn pointer(&mut self, pointer: Reg) -> Address {
        Address { index: Some((pointer.sized(Qword), 1)), offset: 0 }
    }

    #[match_rule("Const=k", when = let Some(offset) = displacement(k), cost = 0)]
    fn absolute(&mut self, offset: u32) -> Address {
        Address { index: None, offset }
    }

    #[match_rule(
        "(Add index Const=k)",
        when = let Some(offset) = displacement(k) && cannot_wrap(graph, index.id(), 0, offset),
        cost = 0,
        duplicate
    )]
    fn byte_table(&mut self, index: Reg, offset: u32) -> Address {
        Address { index: Some((index.sized(Qword), 1)), offset }
    }

    #[match_rule(
        "(Shl index Const{value: 1..=3}=shift)",
        when = cannot_wrap(graph, index.id(), shift.value, 0),
        cost = 0,
        duplicate
    )]
    fn scaled_index(&mut self, index: Reg, shift: &ConstNode) -> Address {
        self.word_table(index, shift, 0)
    }

    #[match_rule(
        "(Add (Shl index Const{value: 1..=3}=shift) Const=k)",
        when = let Some(offset) = displacement(k) && cannot_wrap(graph, index.id(), shift.value, offset),
        cost = 0,
        duplicate
    )]
    fn word_table(&mut self, index: Reg, shift: &ConstNode, offset: u32) -> Address {
        Address { index: Some((index.sized(Qword), 1 << shift.value)), offset }
    }
}
