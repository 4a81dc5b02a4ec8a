//! Finds the live nodes, counts their uses and numbers their effects.

use super::{IrError, Program, further_of};
use crate::ir::Mark;
use crate::node::Effect;

/// The state of the backward walk.
#[derive(Default)]
struct Walk {
    writes: u32,
    effects: u32,
    region: u32,
    is_dead: bool,
    /// Whether the node that would own a region ending here is live.
    owner_is_live: Option<bool>,
    /// That node, until a region has been found to be its own.
    candidate: Option<usize>,
    /// For each region being walked: the region around it, whether that is dead, and whether the
    /// owner is live.
    outer: Vec<(u32, bool, bool)>,
}

impl<Id: Copy + Eq> Program<Id> {
    /// Walks backwards, so that a node is reached after all its users.
    pub(super) fn count_uses(&mut self) -> Result<(), IrError<Id>> {
        self.live_marks.clear();
        let mut walk = Walk::default();
        let mut end = self.facts.len();
        for index in (0..self.schedule.marks.len()).rev() {
            let (start, mark) = self.schedule.marks[index];
            self.count_range(start..end, &mut walk);
            end = start;
            let was_dead = walk.is_dead;
            match mark {
                Mark::Block(_) => {}
                Mark::EndRegion(..) => {
                    let is_owned = walk.owner_is_live.ok_or(IrError::UnbalancedRegions)?;
                    if let Some(owner) = walk.candidate.take().map(|place| &mut self.facts[place]) {
                        (owner.owns_regions, owner.is_unusual) = (true, true);
                    }
                    walk.outer.push((walk.region, walk.is_dead, is_owned));
                    (walk.region, walk.is_dead, walk.owner_is_live) =
                        (index as u32 + 1, !is_owned, None);
                }
                Mark::BeginRegion => {
                    walk.candidate = None;
                    let (region, is_dead, is_owned) =
                        walk.outer.pop().ok_or(IrError::UnbalancedRegions)?;
                    (walk.region, walk.is_dead, walk.owner_is_live) =
                        (region, is_dead, Some(is_owned));
                }
            }
            if !was_dead && !walk.is_dead {
                self.live_marks.push((start, mark));
            }
            walk.writes += 1;
            walk.effects += 1;
        }
        self.count_range(0..end, &mut walk);
        if walk.outer.is_empty() { Ok(()) } else { Err(IrError::UnbalancedRegions) }
    }

    #[inline]
    fn count_range(&mut self, places: std::ops::Range<usize>, walk: &mut Walk) {
        let (all, links, further) = (&mut self.facts[..], &self.links[..], &self.further[..]);
        let Walk { mut writes, mut effects, region, is_dead, .. } = *walk;
        for place in places.clone().rev() {
            let facts = &mut all[place];
            (facts.writes_after, facts.effects_after, facts.region) = (writes, effects, region);
            facts.is_in_dead_region = is_dead;
            facts.is_live = !is_dead & ((facts.uses > 0) | (facts.effect != Effect::Pure));
            if !facts.is_live {
                continue;
            }
            writes += u32::from(facts.effect == Effect::Writes);
            effects += u32::from(facts.effect != Effect::Pure);
            let sink = facts.sink;
            for link in &links[facts.link_range()] {
                let is_place = (link.def as usize) < all.len();
                let input = if is_place { link.def } else { further_of(further, link.def).place };
                let facts = &mut all[input as usize];
                let is_one_tree = (facts.uses == 0) | (facts.sink == sink);
                facts.sink = if is_one_tree { sink } else { input };
                facts.uses += 1;
            }
        }
        (walk.writes, walk.effects) = (writes, effects);
        if !places.is_empty() {
            walk.owner_is_live = Some(all[places.start].is_live);
            walk.candidate = Some(places.start);
        }
    }
}
