//! Finds the absent ids of a list such as `Vec<Option<Id>>`.

use std::mem::take;

use super::Node;

/// Fills `positions` with those of the holes in the list `slot`, in ascending order.
///
/// A position counts ids and holes alike, whereas [`Node::edge`] counts only ids.
pub fn holes<Id>(node: &(impl Node<Id> + ?Sized), slot: usize, positions: &mut Vec<u32>) {
    positions.clear();
    let mut query = HoleQuery { slot, positions: take(positions) };
    node.copy_to(&mut query);
    *positions = query.positions;
}

/// Travels through [`Node::copy_to`], which every wrapper forwards.
#[derive(Debug)]
pub struct HoleQuery {
    slot: usize,
    positions: Vec<u32>,
}

impl HoleQuery {
    /// Offers the list in `slot`, through its `Edges::for_each_place`.
    pub fn offer(&mut self, slot: usize, for_each_place: impl FnOnce(&mut dyn FnMut(bool))) {
        if slot == self.slot {
            let mut position = 0;
            for_each_place(&mut |is_filled| {
                self.positions.extend((!is_filled).then_some(position));
                position += 1;
            });
        }
    }
}
