//! Where a node's edges are kept.
//!
//! Two single inputs fit into the record. Any other node is *listed*: `Facts::lists` holds where its
//! edges end, how many fields it has, and the edges. Each field but the last has one edge, unless
//! the node is *bounded*, and then the end of each field follows. A special node adds each edge's kind.

use std::ops::Range;

use super::{Def, EdgeKind, Facts, HOLE, Place, Record, flag};

/// The words before a listed node's edges.
pub(super) const HEADER: usize = 2;

/// The edges of a listed node, with any holes.
#[inline]
pub(super) fn list_range(lists: &[u32], record: &Record) -> Range<usize> {
    record.list as usize + HEADER..lists[record.list as usize] as usize
}

impl Facts {
    /// Every edge of the node at `place`, in slot order, with any holes.
    #[inline]
    pub fn edges(&self, place: Place) -> &[Def] {
        let record = self.at(place);
        if record.is(flag::LISTED) {
            return &self.lists[list_range(&self.lists, record)];
        }
        let [first, second] = record.inputs;
        &record.inputs[..usize::from(first != place) + usize::from(second != place)]
    }

    /// The edges in one field of the node at `place`, which has that field, from `start` on.
    #[inline(always)]
    pub fn field(&self, place: Place, slot: u32, start: u32) -> &[Def] {
        let range = self.field_range(place, slot, start);
        let record = self.at(place);
        let edges = if record.is(flag::LISTED) { &self.lists[..] } else { &record.inputs };
        edges.get(range).unwrap_or_default()
    }

    /// In the lists, or in the record's inputs.
    #[inline(always)]
    fn field_range(&self, place: Place, slot: u32, start: u32) -> Range<usize> {
        let (record, slot, start) = (self.at(place), slot as usize, start as usize);
        if !record.is(flag::LISTED) {
            return slot + start..slot + 1;
        }
        let all = list_range(&self.lists, record);
        if record.is(flag::BOUNDED) {
            let first = if slot == 0 { all.start } else { self.lists[all.end + slot - 1] as usize };
            return first + start..self.lists[all.end + slot] as usize;
        }
        let is_last = slot + 1 == self.lists[all.start - 1] as usize;
        all.start + slot + start..if is_last { all.end } else { all.start + slot + 1 }
    }

    /// The values that the node at `place` uses by ordinary edges.
    #[inline]
    pub fn inputs(&self, place: Place) -> impl Iterator<Item = Def> {
        self.edges_of_kind(place, EdgeKind::Value)
    }

    /// One of the [`Facts::edges`], if it is among the [`Facts::inputs`].
    #[inline]
    pub fn used(&self, place: Place, index: usize) -> Option<Def> {
        let is_use = |&def: &Def| def != HOLE && self.kind(place, index) == EdgeKind::Value;
        Some(self.edges(place)[index]).filter(is_use)
    }

    /// The node or parameter that one of the [`Facts::edges`] leads to, unless it is a hole.
    #[inline]
    pub fn input(&self, place: Place, index: usize) -> Option<Place> {
        Some(self.edges(place)[index]).filter(|&def| def != HOLE).map(|def| self.place(def))
    }

    /// Makes `def` one of the [`Facts::edges`].
    pub(super) fn set_edge(&mut self, user: Place, index: usize, def: Def) {
        let record = &mut self.records[user as usize];
        if record.is(flag::LISTED) {
            self.lists[record.list as usize + HEADER + index] = def;
        }
        if let Some(input) = record.inputs.get_mut(index) {
            *input = def;
        }
    }
}
