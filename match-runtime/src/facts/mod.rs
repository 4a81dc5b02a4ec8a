//! Checks a graph against its schedule, and finds in linear time all that selection asks of it.
//!
//! Each node gets a flat [`Record`]. What is rare lives in side tables, behind a flag.

mod analysis;
mod demand;
mod domains;
mod edges;
mod error;
mod loops;
mod moves;
mod overwrites;
mod phis;
mod read;
mod record;
mod resolve;
mod special;
mod users;
mod uses;

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use crate::ir::Outline;
pub(crate) use analysis::{Analysis, Purpose};
pub(crate) use domains::each_domain;
pub use error::IrError;
pub(crate) use moves::Moment;
pub(crate) use record::{Def, HOLE, Place, Record, class_flags, flag};
pub(crate) use special::EdgeKind;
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
    /// The place of each index. Stale entries stay, so each is checked against the schedule.
    places: Vec<Place>,
    /// See `edges`.
    lists: Vec<u32>,
    further: FxHashMap<(Place, u32), Def>,
    results: FxHashMap<Place, Results>,
    pub outputs: Vec<Def>,
    /// The values that are needed whatever is selected: outputs, and those of special edges.
    pinned: Vec<Def>,
    pub phi_edges: Vec<phis::PhiEdge>,
    narrow: FxHashMap<Place, domains::Narrow>,
    /// By place, or nothing if loops do not count.
    loop_depths: Vec<u32>,
    /// For a node with ordering edges, the first node that must come after it.
    pub deadlines: FxHashMap<Place, Place>,
    /// The region of each place, or nothing if the graph has no regions.
    regions: Vec<u32>,
    /// Like `Record::last_write`, for reads and writes together. Empty if no write can be folded.
    last_effects: Vec<Place>,
    use_lists: RefCell<UseLists>,
    pub moves: moves::Moves,
    /// The flags that the forward pass found on any node, and the effects that the IR raised.
    all_flags: u32,
    raised: u32,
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
        self.last_effects.clear();
        self.results.clear();
        self.outputs.clear();
        self.pinned.clear();
        self.phi_edges.clear();
        self.narrow.clear();
        self.loop_depths.clear();
        self.deadlines.clear();
        self.regions.clear();
        self.moves.clear();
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

    /// The key by which the index knows a value.
    #[inline(always)]
    pub fn key(&self, def: Def, heeds_kept: bool) -> usize {
        self.keys(heeds_kept)(def).0
    }

    /// Gives each value's key with its first two edges.
    #[inline(always)]
    pub fn keys(&self, heeds_kept: bool) -> impl Fn(Def) -> (usize, [Def; 2]) + Copy {
        let records = &self.records[..];
        move |def| {
            let record = &records[def as usize];
            let kept = usize::from(heeds_kept & record.is(flag::KEPT));
            (2 * record.class as usize + kept, record.inputs)
        }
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

    /// Keeps the node at `place` from sinking past `deadline`.
    pub fn set_deadline(&mut self, place: Place, deadline: Place) {
        let known = self.deadlines.entry(place).or_insert(deadline);
        *known = deadline.min(*known);
        self.moves.orderings.push((deadline, place));
        self.at_mut(place).flags |= flag::CONFINED;
    }

    /// Whether the forward pass met a node with any of `flags`.
    #[inline]
    pub fn has_any(&self, flags: u32) -> bool {
        self.all_flags & flags != 0
    }

    /// Whether it is known how far each write can sink.
    #[inline]
    pub fn orders_writes(&self) -> bool {
        !self.last_effects.is_empty()
    }

    #[inline(never)]
    fn order_writes(&mut self) {
        let mut last = 0;
        let records = (0..self.scheduled).zip(&self.records);
        self.last_effects.extend(records.map(|(place, record)| {
            let before = last.max(record.last_write);
            last = if record.is(flag::EFFECT) { place } else { before };
            before
        }));
    }

    /// What keeps the effect in `flags` from sinking from `place` to `until`: the last effect
    /// between them that conflicts with it, or the place after a border.
    #[inline]
    pub fn obstacle(&self, place: Place, flags: u32, until: Place) -> Option<Place> {
        let last = match flags & flag::WRITES {
            0 if flags & flag::NARROW != 0 => {
                return Some(self.narrow[&place].limit).filter(|&limit| limit < until);
            }
            0 => self.at(until).last_write,
            _ => self.last_effects.get(until as usize).copied().unwrap_or(until),
        };
        (last > place).then_some(last)
    }
}

fn check_size<Id>(size: usize) -> Result<u32, IrError<Id>> {
    if size < flag::NO_RESULT as usize { Ok(size as u32) } else { Err(IrError::TooLarge) }
}
