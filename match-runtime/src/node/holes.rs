//! Finds the absent ids of a list such as `Vec<Option<Id>>`.

use super::Node;

/// The positions of the holes in the field `slot`, in ascending order.
///
/// A position counts ids and holes alike, whereas [`Node::edge`] counts only ids.
pub fn holes<Id>(node: &(impl Node<Id> + ?Sized), slot: usize) -> Vec<u32> {
    let mut query = HoleQuery { slot, positions: Vec::new() };
    if node.class().edges().get(slot).is_some_and(|field| field.has_holes()) {
        node.copy_to(&mut query);
    }
    query.positions
}

/// The elements of a list that has `items`, and holes at these positions.
pub(crate) fn with_holes<T>(
    mut items: impl Iterator<Item = T>,
    holes: Vec<u32>,
) -> impl Iterator<Item = Option<T>> {
    let mut holes = holes.into_iter().peekable();
    (0..).map_while(move |position| match holes.next_if_eq(&position) {
        Some(_) => Some(None),
        None => items.next().map(Some),
    })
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
