//! Addresses in linear memory: `[r15 + index * scale + offset]`.
//!
//! Guard pages do the bounds check, so it belongs to the access and loads can fold. The processor
//! adds in 64 bits while `i32` arithmetic wraps, so arithmetic folds only where it cannot wrap.

use super::known_bits::bounded;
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

/// Whether `(index << shift) + offset` fits in 32 bits for every index up to `most`.
fn cannot_wrap(most: u32, shift: i64, offset: u32) -> bool {
    (u64::from(most) << shift) + u64::from(offset) < 1 << 32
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
        "(Add (@bounded=most index) Const=k)",
        when = let Some(offset) = displacement(k) && cannot_wrap(*most, 0, offset),
        cost = 0,
        duplicate,
        free
    )]
    fn byte_table(&mut self, index: Reg, offset: u32) -> Address {
        Address { index: Some((index.sized(Qword), 1)), offset }
    }

    #[match_rule(
        "(Shl (@bounded=most index) Const{value: shift @ 1..=3})",
        when = cannot_wrap(*most, shift, 0),
        cost = 0,
        duplicate,
        free
    )]
    fn scaled_index(&mut self, index: Reg, shift: i64) -> Address {
        self.word_table(index, shift, 0)
    }

    #[match_rule(
        "(Add (Shl (@bounded=most index) Const{value: shift @ 1..=3}) Const=k)",
        when = let Some(offset) = displacement(k) && cannot_wrap(*most, shift, offset),
        cost = 0,
        duplicate,
        free
    )]
    fn word_table(&mut self, index: Reg, shift: i64, offset: u32) -> Address {
        Address { index: Some((index.sized(Qword), 1 << shift)), offset }
    }
}
