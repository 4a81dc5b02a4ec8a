//! The nodes that must be tried again, because a rewrite has changed what they see.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::edit::Edit;
use super::order::Order;
use crate::facts::{Facts, Place};

/// A node with more uses than this, and more roots that wait for it, wakes none when its count
/// changes. A constant that loses 100,000 uses would otherwise wake all its users each time.
const FEW: usize = 8;

#[derive(Debug, Default)]
pub(crate) struct Worklist {
    /// By position, so that they are taken in program order.
    queue: BinaryHeap<Reverse<(u64, Place)>>,
    /// For each queued node, how many levels of its users may have a pattern that reaches a change.
    reach: FxHashMap<Place, u8>,
    /// The nodes at which a match was refused, or declined.
    refused: Vec<Place>,
    /// Those at which a repeated name met two values. A tree compares these by structure, which
    /// a later rewrite far beneath them can change.
    pub unequal: Vec<Place>,
    /// Whether refused matches wait for their nodes.
    pub is_waiting: bool,
    /// For a node, the roots of the refused matches that involve it.
    waiting: FxHashMap<Place, Vec<Place>>,
}

impl Worklist {
    pub fn clear(&mut self) {
        self.queue.clear();
        self.refused.clear();
        self.unequal.clear();
        (self.reach, self.waiting, self.is_waiting) = Default::default();
    }

    pub fn push(&mut self, order: &Order, place: Place, reach: u8) {
        let known = self.reach.entry(place).or_insert_with(|| {
            self.queue.push(Reverse((order.position(place), place)));
            0
        });
        *known = reach.max(*known);
    }

    /// The nodes to try once more. The sweep reaches a node after all its rewrites beneath that.
    pub fn take_refused(&mut self, has_changed_since_sweep: bool) -> Vec<Place> {
        if has_changed_since_sweep {
            self.refused.append(&mut self.unequal);
        }
        std::mem::take(&mut self.refused)
    }

    /// The first node before `end`, with its reach.
    #[inline]
    pub fn pop(&mut self, end: u64) -> Option<(Place, u8)> {
        self.queue.peek().filter(|&&Reverse((position, _))| position < end)?;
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

    /// Queues the roots that wait for nodes which have gone, or have lost or gained a use.
    #[inline]
    pub(super) fn wake<Id>(&mut self, facts: &Facts, order: &Order, edit: &Edit<Id>) {
        if self.waiting.is_empty() {
            return;
        }
        let inputs = edit.inserted.iter().flat_map(|&place| facts.inputs(place));
        let used = inputs.chain(edit.targets.iter().copied()).map(|def| facts.place(def));
        for node in edit.freed.iter().copied().chain(used) {
            let Entry::Occupied(roots) = self.waiting.entry(node) else { continue };
            if roots.get().len().min(facts.at(node).uses as usize) <= FEW {
                roots.remove().into_iter().for_each(|root| self.push(order, root, 0));
            }
        }
    }
}
