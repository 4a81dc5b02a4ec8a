//! Checks a graph's schedule, and finds in linear time what fold safety asks about each node.

mod error;
mod overwrites;
mod read;
mod uses;

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::ir::{Ir, Mark, Schedule};
use crate::node::Effect;
pub use error::IrError;

/// An index into the schedule.
pub(crate) type Place = u32;

/// A value: the place of a parameter or of a node's first result, or [`FURTHER`] plus an index
/// into `Program::further`.
pub(crate) type Def = u32;

pub(crate) const NO_PLACE: Place = Place::MAX;

const FURTHER: Def = 1 << 31;

/// A result other than its node's first.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Further<Id> {
    pub id: Id,
    place: Place,
    result: u32,
}

/// The id of `def`, from the two lists of a program.
#[inline]
pub(crate) fn id_of<Id: Copy>(order: &[Id], further: &[Further<Id>], def: Def) -> Id {
    order.get(def as usize).copied().unwrap_or_else(|| further_of(further, def).id)
}

#[cold]
fn further_of<Id>(further: &[Further<Id>], def: Def) -> &Further<Id> {
    &further[(def - FURTHER) as usize]
}

/// One edge of a node.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Link {
    pub def: Def,
    pub slot: u32,
}

/// What is known about the node or parameter at one place.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Facts {
    /// Edges from live nodes to any of its results, and outputs.
    pub uses: u32,
    /// The writes after this place. A border of a block or region counts as one.
    pub writes_after: u32,
    /// The same for reads and writes together.
    pub effects_after: u32,
    pub region: u32,
    /// One more than the last result that is used, if that is not the first.
    pub used_results: u32,
    /// How many of its results the matches chosen so far need.
    pub needed: u32,
    /// The one node that all paths of uses from here end at, or this place if they part.
    sink: Place,
    /// The number of its class, or 0.
    pub class: u32,
    /// Its range in `Program::links`.
    pub links: (u32, u32),
    pub is_parameter: bool,
    pub is_live: bool,
    pub is_in_dead_region: bool,
    /// Whether a chosen match performs its effect.
    pub is_absorbed: bool,
    /// Whether it, or an alias of it, is overwritten in place.
    pub is_overwritten: bool,
    /// Whether it has a deadline, or a stronger effect than its class.
    pub is_unusual: bool,
    /// Whether regions come right before it. They are emitted there, so it must be too.
    pub owns_regions: bool,
    pub is_shareable: bool,
    has_result: bool,
    pub effect: Effect,
}

impl Facts {
    /// Leaves `uses` alone to say whether the node is shared, as it must when the graph changes.
    #[inline]
    pub fn forget_selection(&mut self) {
        (self.sink, self.needed) = (NO_PLACE, 0);
    }

    /// Whether the node, which is at `place`, stays whatever one match does: its users lie in
    /// different trees, or a chosen match takes its value.
    #[inline]
    pub fn is_kept(&self, place: Place) -> bool {
        (self.sink == place) | (self.needed > 0)
    }

    #[inline]
    pub fn link_range(&self) -> Range<usize> {
        self.links.0 as usize..self.links.1 as usize
    }
}

#[derive(Debug)]
pub(crate) struct Program<Id> {
    pub schedule: Schedule<Id>,
    /// The place of each index. Stale entries stay, so each is checked against the schedule.
    places: Vec<Place>,
    pub facts: Vec<Facts>,
    /// Each node's edges, in slot order.
    pub links: Vec<Link>,
    pub further: Vec<Further<Id>>,
    further_defs: FxHashMap<(Place, u32), Def>,
    pub outputs: Vec<Def>,
    /// For a node with ordering edges, the first node that must come after it.
    pub deadlines: FxHashMap<Place, Place>,
    /// The marks outside dead regions, from last to first.
    pub live_marks: Vec<(usize, Mark)>,
}

impl<Id: Copy + Eq> Program<Id> {
    pub fn new() -> Self {
        Self {
            schedule: Schedule::new(),
            places: Vec::new(),
            facts: Vec::new(),
            links: Vec::new(),
            further: Vec::new(),
            further_defs: FxHashMap::default(),
            outputs: Vec::new(),
            deadlines: FxHashMap::default(),
            live_marks: Vec::new(),
        }
    }

    pub fn analyse(&mut self, graph: &impl Ir<Id = Id>) -> Result<(), IrError<Id>> {
        self.schedule.refill(graph);
        let writes_in_place = self.read_nodes(graph)?;
        self.read_outputs(graph)?;
        self.read_orderings(graph)?;
        if writes_in_place || !self.schedule.overwritten.is_empty() {
            self.raise_users_of_overwritten(graph)?;
        }
        self.count_uses()
    }

    /// Whether an earlier graph has left far larger buffers than the last one needed.
    pub fn is_oversized(&self) -> bool {
        const ALWAYS_KEPT: usize = 1 << 16;
        self.schedule.order.capacity() > ALWAYS_KEPT.max(16 * self.schedule.order.len())
    }

    #[inline]
    pub fn id(&self, def: Def) -> Id {
        id_of(&self.schedule.order, &self.further, def)
    }

    #[inline]
    pub fn at(&self, place: Place) -> &Facts {
        &self.facts[place as usize]
    }

    /// The place that defines a value, and which of its results the value is.
    #[inline]
    pub fn source(&self, def: Def) -> (Place, u32) {
        if def < FURTHER {
            return (def, 0);
        }
        let further = further_of(&self.further, def);
        (further.place, further.result)
    }

    #[inline]
    pub fn place(&self, def: Def) -> Place {
        self.source(def).0
    }

    /// The place of a node or a parameter.
    #[inline]
    fn place_of(&self, graph: &impl Ir<Id = Id>, id: Id) -> Option<Place> {
        let place = *self.places.get(graph.index(id))?;
        let is_current =
            (place as usize) < self.facts.len() && self.schedule.order[place as usize] == id;
        is_current.then_some(place)
    }

    /// The place that defines the value `id`, and which of its results that is.
    #[inline]
    pub fn locate(&self, graph: &impl Ir<Id = Id>, id: Id) -> Option<(Place, u32)> {
        self.place_of(graph, id).map(|place| (place, 0)).or_else(|| {
            let (node, result) = graph.result_of(id)?;
            Some((self.place_of(graph, node)?, u32::try_from(result).ok()?))
        })
    }

    /// The value `id`, unless it is a further result that nothing uses.
    #[inline]
    pub fn def(&self, graph: &impl Ir<Id = Id>, id: Id) -> Option<Def> {
        match self.locate(graph, id)? {
            (place, 0) => Some(place),
            further => self.further_defs.get(&further).copied(),
        }
    }

    /// The edges of the node at `place`.
    #[inline]
    pub fn links(&self, place: Place) -> &[Link] {
        &self.links[self.at(place).link_range()]
    }

    /// The edges in one field of the node that defines `def`, from the index `start` on.
    #[inline(always)]
    pub fn field(&self, def: Def, slot: u32, start: u32) -> &[Link] {
        &self.links[self.field_range(def, slot, start)]
    }

    #[inline(always)]
    pub fn field_range(&self, def: Def, slot: u32, start: u32) -> Range<usize> {
        let Range { start: first, end } = self.at(self.place(def)).link_range();
        let links = &self.links[first..end];
        // Most lists are empty or come last.
        let end = match links.last() {
            Some(last) if last.slot > slot => links.partition_point(|link| link.slot <= slot),
            Some(last) if last.slot == slot => links.len(),
            _ => return 0..0,
        };
        let before = links.partition_point(|link| link.slot < slot);
        first + end.min(before + start as usize)..first + end
    }

    /// The places that the node at `place` has edges to.
    pub fn inputs(&self, place: Place) -> impl Iterator<Item = Place> {
        self.links(place).iter().map(|link| self.place(link.def))
    }

    /// Forgets what a selection has noted, apart from the need for the outputs.
    pub fn reset_selection(&mut self) {
        for facts in &mut self.facts {
            (facts.needed, facts.is_absorbed) = (0, false);
        }
        for index in 0..self.outputs.len() {
            self.need(self.outputs[index]);
        }
    }

    #[inline]
    pub fn need(&mut self, def: Def) {
        match self.facts.get_mut(def as usize) {
            Some(facts) => facts.needed = facts.needed.max(1),
            None => self.need_further(def),
        }
    }

    #[inline]
    pub fn need_links(&mut self, links: Range<usize>) {
        links.for_each(|index| self.need(self.links[index].def));
    }

    #[cold]
    fn need_further(&mut self, def: Def) {
        let (place, result) = self.source(def);
        let needed = &mut self.facts[place as usize].needed;
        *needed = (*needed).max(result + 1);
    }
}
