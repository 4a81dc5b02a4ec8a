//! The nodes that must be tried again, because a rewrite has changed what they see.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use super::order::Order;
use crate::facts::{Facts, Place, flag};

/// A node with more uses than this wakes no one when it loses one. A constant that loses 100,000
/// would otherwise wake all its users each time.
const FEW_USES: u32 = 4;

#[derive(Debug, Default)]
pub(crate) struct Worklist {
    /// By anchor, so that they are taken in program order.
    queue: BinaryHeap<Reverse<(Place, Place)>>,
    /// For each queued node, how many levels of its users may have a pattern that reaches a change.
    reach: FxHashMap<Place, u8>,
    /// The nodes at which a match was refused, or declined.
    pub refused: Vec<Place>,
    /// Whether refused matches wait for their nodes. Most graphs are done before that pays.
    pub is_waiting: bool,
    /// For a node, the roots of the refused matches that involve it.
    waiting: FxHashMap<Place, Vec<Place>>,
}

impl Worklist {
    pub fn clear(&mut self) {
        self.queue.clear();
        self.refused.clear();
        (self.reach, self.waiting, self.is_waiting) = Default::default();
    }

    pub fn push(&mut self, order: &Order, place: Place, reach: u8) {
        let known = self.reach.entry(place).or_insert_with(|| {
            self.queue.push(Reverse((order.anchor(place), place)));
            0
        });
        *known = reach.max(*known);
    }

    /// The first node, with its reach.
    pub fn pop(&mut self) -> Option<(Place, u8)> {
        let Reverse((_, place)) = self.queue.pop()?;
        Some((place, self.reach.remove(&place).unwrap_or(0)))
    }

    /// Notes that a match at `root`, which involves `nodes`, did not fire.
    #[inline]
    pub fn refuse(&mut self, root: Place, nodes: impl IntoIterator<Item = Place>) {
        let add =
            |roots: &mut Vec<Place>| roots.extend((roots.last() != Some(&root)).then_some(root));
        add(&mut self.refused);
        if self.is_waiting {
            nodes.into_iter().for_each(|node| add(self.waiting.entry(node).or_default()));
        }
    }

    /// Queues the roots that wait for nodes which have lost a use or gone.
    pub fn wake(&mut self, facts: &Facts, order: &Order, freed: &[Place]) {
        if self.waiting.is_empty() {
            return;
        }
        let is_free = |&&it: &&Place| {
            facts.at(it).uses <= FEW_USES || !facts.at(it).is(flag::LIVE | flag::PARAMETER)
        };
        for node in freed.iter().filter(is_free) {
            self.waiting.remove(node).into_iter().flatten().for_each(|it| self.push(order, it, 0));
        }
    }
}
