//! Use lists. Every edge is an entry of one arena, doubly linked among the uses of its value, so
//! that adding or dropping one takes constant time however many the value has.

use std::ops::Range;

use super::Graph;
use crate::{GraphError, NodeId};

const END: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub(super) struct Use {
    pub value: NodeId,
    /// `NodeId::INVALID` for a result of a region.
    pub user: NodeId,
    pub slot: u32,
    previous: u32,
    next: u32,
}

#[derive(Clone, Copy)]
pub(super) struct UseList {
    first: u32,
    pub count: u32,
}

impl UseList {
    pub const EMPTY: Self = Self { first: END, count: 0 };
}

impl Graph {
    #[inline]
    pub(super) fn uses_in(&self, range: &Range<u32>) -> &[Use] {
        &self.uses[range.start as usize..range.end as usize]
    }

    /// The arena indices of the uses of `value`, the latest first.
    pub(super) fn uses_of(&self, value: NodeId) -> impl Iterator<Item = u32> {
        std::iter::successors(self.first_use(value), |&index| self.next_use(index))
    }

    pub(super) fn first_use(&self, value: NodeId) -> Option<u32> {
        Some(self.values.get(value.index())?.uses.first).filter(|&index| index != END)
    }

    pub(super) fn next_use(&self, index: u32) -> Option<u32> {
        #[cfg(test)]
        crate::scale::count_step();
        Some(self.uses[index as usize].next).filter(|&index| index != END)
    }

    /// The index that the next use gets, if there is room for `count` more.
    pub(super) fn room_for_uses(&self, count: usize) -> Result<u32, GraphError> {
        let fits = self.uses.len().saturating_add(count) < END as usize;
        if fits { Ok(self.uses.len() as u32) } else { Err(GraphError::TooLarge) }
    }

    pub(super) fn push_use(&mut self, value: NodeId, user: NodeId, slot: usize) {
        let index = self.uses.len() as u32;
        self.uses.push(Use { value, user, slot: slot as u32, previous: END, next: END });
        self.link_use(index, value);
    }

    pub(super) fn link_use(&mut self, index: u32, value: NodeId) {
        let list = &mut self.values[value.index()].uses;
        let next = std::mem::replace(&mut list.first, index);
        list.count += 1;
        let entry = &mut self.uses[index as usize];
        (entry.value, entry.previous, entry.next) = (value, END, next);
        if let Some(next) = self.uses.get_mut(next as usize) {
            next.previous = index;
        }
    }

    pub(super) fn unlink_use(&mut self, index: u32) {
        let Use { value, previous, next, .. } = self.uses[index as usize];
        let list = &mut self.values[value.index()].uses;
        list.count -= 1;
        match self.uses.get_mut(previous as usize) {
            Some(previous) => previous.next = next,
            None => list.first = next,
        }
        if let Some(next) = self.uses.get_mut(next as usize) {
            next.previous = previous;
        }
    }
}
