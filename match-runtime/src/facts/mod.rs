//! Checks a graph against its schedule, and finds in linear time all that selection asks of it.
//!
//! Each node gets a flat [`Record`]. What is rare lives in side tables, behind a flag.

mod analysis;
mod error;
mod overwrites;
mod read;
mod record;
mod users;
mod uses;

use std::cell::RefCell;
use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::ir::Outline;
pub(crate) use analysis::Analysis;
pub use error::IrError;
pub(crate) use record::{Def, HOLE, Place, Record, class_flags, flag};
pub(crate) use users::Use;
use users::UseLists;

/// How many results of a node count, where that is more than one.
#[derive(Clone, Copy, Debug, Default)]
struct Results {
    used: u32,
    /// By the matches chosen so far.
    needed: u32,
}

#[derive(Debug, Default)]
pub(crate) struct Facts {
    pub outline: Outline,
    /// How many places the schedule has.
    pub scheduled: Place,
    pub records: Vec<Record>,
    /// For each listed node: where each of its fields starts, where the last ends, and its edges.
    lists: Vec<u32>,
    further: FxHashMap<(Place, u32), Def>,
    /// The further results that have an id but no record yet.
    unrecorded: Vec<(Place, u32)>,
    results: FxHashMap<Place, Results>,
    pub outputs: Vec<Def>,
    /// For a node with ordering edges, the first node that must come after it.
    pub deadlines: FxHashMap<Place, Place>,
    /// The region of each place, or nothing if the graph has no regions.
    regions: Vec<u32>,
    use_lists: RefCell<UseLists>,
    pub has_overwrites: bool,
    /// The rules name no class with this number or a higher one.
    classes: u32,
}

impl Facts {
    /// Forgets the last graph, and takes the outline of the next.
    fn restart(&mut self, outline: &mut Outline, classes: u32) {
        std::mem::swap(&mut self.outline, outline);
        self.classes = classes;
        self.records.clear();
        self.lists.clear();
        self.further.clear();
        self.unrecorded.clear();
        self.results.clear();
        self.outputs.clear();
        self.deadlines.clear();
        self.regions.clear();
        self.use_lists.get_mut().clear();
    }

    #[inline]
    pub fn at(&self, def: Def) -> &Record {
        &self.records[def as usize]
    }

    #[inline]
    pub fn at_mut(&mut self, def: Def) -> &mut Record {
        &mut self.records[def as usize]
    }

    /// The place that defines a value, and which of its results the value is.
    #[inline]
    pub fn source(&self, def: Def) -> (Place, u32) {
        let record = self.at(def);
        if record.is(flag::FURTHER) { (record.inputs[0], record.list) } else { (def, 0) }
    }

    #[inline]
    pub fn place(&self, def: Def) -> Place {
        self.source(def).0
    }

    /// The value of a node's result, unless it is a further result that nothing uses.
    pub fn result(&self, place: Place, result: u32) -> Option<Def> {
        if result == 0 { Some(place) } else { self.further.get(&(place, result)).copied() }
    }

    /// Every edge of the node at `place`, in slot order, with any holes.
    #[inline]
    pub fn edges(&self, place: Place) -> &[Def] {
        let record = self.at(place);
        if record.is(flag::LISTED) {
            return &self.lists[self.list_range(record)];
        }
        let [first, second] = record.inputs;
        &record.inputs[..usize::from(first != place) + usize::from(second != place)]
    }

    #[inline]
    fn list_range(&self, record: &Record) -> Range<usize> {
        let start = self.lists[record.list as usize] as usize;
        start..self.lists[start - 1] as usize
    }

    /// The edges in one field of the node at `place`, which has that field.
    #[inline]
    pub fn field(&self, place: Place, slot: u32) -> &[Def] {
        let (record, slot) = (self.at(place), slot as usize);
        if !record.is(flag::LISTED) {
            return &record.inputs[slot..=slot];
        }
        let bounds = &self.lists[record.list as usize + slot..][..2];
        &self.lists[bounds[0] as usize..bounds[1] as usize]
    }

    /// The values that the node at `place` uses.
    #[inline]
    pub fn inputs(&self, place: Place) -> impl Iterator<Item = Def> {
        self.edges(place).iter().copied().filter(|&def| def != HOLE)
    }

    /// The key by which the index knows a value, and its first two edges.
    #[inline]
    pub fn key(&self, def: Def, heeds_kept: bool) -> (usize, [Def; 2]) {
        let record = self.at(def);
        (2 * record.class as usize + usize::from(heeds_kept & record.is(flag::KEPT)), record.inputs)
    }

    /// The node or parameter that one of the [`Facts::edges`] leads to, unless it is a hole.
    #[inline]
    pub fn input(&self, place: Place, index: usize) -> Option<Place> {
        Some(self.edges(place)[index]).filter(|&def| def != HOLE).map(|def| self.place(def))
    }

    #[inline]
    pub fn has_regions(&self) -> bool {
        self.outline.has_regions
    }

    #[inline]
    pub fn region(&self, place: Place) -> u32 {
        self.regions.get(place as usize).copied().unwrap_or(0)
    }

    /// How many results of the node have uses.
    #[inline]
    pub fn used_results(&self, place: Place) -> u32 {
        match self.at(place) {
            record if record.uses == 0 => 0,
            record if record.is(flag::SEVERAL_RESULTS) => self.results[&place].used,
            _ => 1,
        }
    }

    /// How many results of the node the matches chosen so far need.
    #[inline]
    pub fn needed_results(&self, place: Place) -> u32 {
        match self.at(place) {
            record if !record.is(flag::NEEDED) => 0,
            record if record.is(flag::SEVERAL_RESULTS) => self.results[&place].needed.max(1),
            _ => 1,
        }
    }

    #[inline]
    pub fn need(&mut self, def: Def) {
        let record = self.at_mut(def);
        record.flags |= flag::NEEDED | flag::KEPT;
        if record.is(flag::FURTHER) {
            self.need_further(def);
        }
    }

    /// Keeps the node at `place` from sinking past `deadline`.
    pub fn set_deadline(&mut self, place: Place, deadline: Place) {
        let known = self.deadlines.entry(place).or_insert(deadline);
        *known = deadline.min(*known);
        self.at_mut(place).flags |= flag::CONFINED;
    }

    #[cold]
    fn need_further(&mut self, def: Def) {
        let (place, result) = self.source(def);
        self.at_mut(place).flags |= flag::NEEDED | flag::KEPT;
        let results = self.results.entry(place).or_default();
        results.needed = results.needed.max(result + 1);
    }

    /// Forgets what a selection has noted.
    pub fn reset_selection(&mut self) {
        for (place, record) in (0..).zip(&mut self.records) {
            record.flags &= !(flag::NEEDED | flag::KEPT);
            record.start_selection(place);
        }
        self.results.values_mut().for_each(|results| results.needed = 0);
        (0..self.outputs.len()).for_each(|index| self.need(self.outputs[index]));
    }

    /// What keeps the effect in `flags` from sinking from `place` to `until`: the last effect
    /// between them that conflicts with it, or the place after a border.
    #[inline]
    pub fn obstacle(&self, place: Place, flags: u32, until: Place) -> Option<Place> {
        let Record { last_write, last_effect, .. } = *self.at(until);
        let last = if flags & flag::WRITES != 0 { last_effect } else { last_write };
        (last > place).then_some(last)
    }
}
