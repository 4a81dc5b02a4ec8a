//! The backward pass: finds the live nodes, counts their uses, and settles the regions.

use std::ops::Range;

use super::edges::list_range;
use super::{Def, EdgeKind, Facts, Place, Record, flag};
use crate::ir::Mark;

/// A region that the backward pass is in.
#[derive(Clone, Copy, Default)]
struct Region {
    number: u32,
    is_dead: bool,
    /// The node that would own a region which ended where the pass stands.
    owner: Option<Place>,
}

impl Facts {
    /// Fails if the regions are unbalanced.
    pub(super) fn count_uses(&mut self) -> Option<()> {
        if self.outline.has_regions {
            return self.count_in_regions();
        }
        self.count_range(0..self.scheduled);
        Some(())
    }

    /// Goes backwards, so that a node is reached after all its users.
    #[inline]
    fn count_range(&mut self, places: Range<Place>) {
        let (records, further) = self.records.split_at_mut(self.scheduled as usize);
        let lists = &self.lists[..];
        let mut rest = &mut records[..places.end as usize];
        for place in places.rev() {
            let Some((record, earlier)) = rest.split_last_mut() else { break };
            rest = earlier;
            if record.is(flag::PARAMETER) || record.is_unused() {
                continue;
            }
            let tree = std::mem::replace(&mut record.tally, record.uses);
            record.flags |= flag::LIVE
                | flag::UNCOVERED
                | (u32::from(tree == place) * (flag::KEPT | flag::PARTS));
            let mut add = |def: Def| match rest.get_mut(def as usize) {
                Some(input) => add_use(input, def, tree),
                None if def == place => {}
                None => add_further_use(
                    rest,
                    further.get(def.wrapping_sub(self.scheduled) as usize),
                    tree,
                ),
            };
            if record.is(flag::SPECIAL) {
                let range = list_range(lists, record);
                let kinds = &lists[range.end + lists[range.start - 1] as usize..];
                let is_use = |&(_, &kind): &(_, &u32)| kind == EdgeKind::Value as u32;
                lists[range].iter().zip(kinds).filter(is_use).for_each(|(&def, _)| add(def));
            } else if record.is(flag::LISTED) {
                lists[list_range(lists, record)].iter().for_each(|&def| add(def));
            } else {
                add(record.inputs[0]);
                add(record.inputs[1]);
            }
        }
    }

    /// A region lives and dies with its owner. Only the marks outside dead regions are kept.
    #[cold]
    fn count_in_regions(&mut self) -> Option<()> {
        self.regions.resize(self.records.len(), 0);
        let (mut region, mut outer, mut end) = (Region::default(), Vec::new(), self.scheduled);
        let mut marks = std::mem::take(&mut self.outline.marks);
        let mut first_kept = marks.len();
        for index in (0..marks.len()).rev() {
            let (start, mark) = (marks[index].0 as Place, marks[index].1);
            self.count_region(start..end, &mut region);
            end = start;
            let was_dead = region.is_dead;
            match mark {
                Mark::EndRegion(..) => {
                    let owner = self.at_mut(region.owner?);
                    owner.flags |= flag::OWNS_REGIONS | flag::PENDING;
                    outer.push(region);
                    let is_dead = !owner.is(flag::LIVE);
                    region = Region { number: index as u32 + 1, is_dead, owner: None };
                }
                Mark::BeginRegion(_) => {
                    region = outer.pop()?;
                    marks[index].1 = Mark::BeginRegion(region.owner?);
                }
                _ => {}
            }
            if !was_dead && !region.is_dead {
                first_kept -= 1;
                marks[first_kept] = marks[index];
            }
        }
        self.count_region(0..end, &mut region);
        marks.drain(..first_kept);
        self.outline.marks = marks;
        outer.is_empty().then_some(())
    }

    fn count_region(&mut self, places: Range<Place>, region: &mut Region) {
        for place in places.clone() {
            self.regions[place as usize] = region.number;
            self.at_mut(place).flags |=
                flag::CONFINED | (u32::from(region.is_dead) * flag::IN_DEAD_REGION);
        }
        if !places.is_empty() {
            region.owner = Some(places.start);
        }
        if !region.is_dead {
            self.count_range(places);
        }
    }
}

/// Notes a use by a node of `tree`. It has no branch, since none could be predicted.
#[inline(always)]
fn add_use(record: &mut Record, place: Place, tree: Place) {
    let is_one_tree = (record.uses == 0) | (record.tally == tree);
    record.tally = if is_one_tree { tree } else { place };
    record.uses += 1;
}

/// A hole has no record.
#[cold]
fn add_further_use(records: &mut [Record], further: Option<&Record>, tree: Place) {
    if let Some(&Record { inputs: [node, _], .. }) = further {
        add_use(&mut records[node as usize], node, tree);
    }
}
