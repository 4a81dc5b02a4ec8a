//! Checks a graph's schedule, and finds in linear time what fold safety asks about each node.

use std::error::Error;
use std::fmt::{self, Debug};

use rustc_hash::FxHashMap;

use crate::ir::{Ir, Mark, Schedule};
use crate::node::{Access, Effect, Node};

/// Why a graph cannot be matched.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum GraphError<Id> {
    /// The schedule lists this id as a node, but the IR has no such node.
    NotANode(Id),
    /// The schedule lists this id twice, or two ids with the same index.
    ScheduledTwice(Id),
    /// An output or an ordering names this id, which the schedule does not list.
    NotScheduled(Id),
    /// A node uses a value that the schedule does not list before it.
    #[non_exhaustive]
    UseBeforeDefinition {
        /// The node.
        user: Id,
        /// The value, which is dangling, defined later, or part of a cycle.
        value: Id,
    },
    /// This id is used as a value, but its node has no such result.
    NoSuchResult(Id),
    /// The first node must come before the second, but is scheduled after it.
    OutOfOrder(Id, Id),
    /// Regions do not begin and end in pairs, or the last has no node after it to own it.
    UnbalancedRegions,
    /// An index or the number of edges does not fit 32 bits.
    TooLarge,
}

impl<Id: Debug> fmt::Display for GraphError<Id> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotANode(id) => {
                write!(f, "{id:?} is scheduled as a node, but the graph has no such node")
            }
            Self::ScheduledTwice(id) => {
                write!(f, "{id:?} is scheduled twice, or shares its index with another id")
            }
            Self::NotScheduled(id) => write!(f, "{id:?} is not in the graph's schedule"),
            Self::UseBeforeDefinition { user, value } => {
                write!(f, "{user:?} uses {value:?}, which is not defined before it")
            }
            Self::NoSuchResult(id) => {
                write!(f, "{id:?} is used as a value, but its node has no such result")
            }
            Self::OutOfOrder(first, second) => {
                write!(f, "{first:?} must come before {second:?}, but is scheduled after it")
            }
            Self::UnbalancedRegions => {
                f.write_str("a region of the schedule lacks its beginning, its end or its owner")
            }
            Self::TooLarge => f.write_str("the graph's indices or edges do not fit 32 bits"),
        }
    }
}

impl<Id: Debug> Error for GraphError<Id> {}

/// An index into the schedule.
pub(crate) type Place = u32;

const NO_PLACE: Place = Place::MAX;

/// What is known about the node or parameter at one place.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Facts {
    /// Edges from live nodes to any of its results, and outputs.
    pub uses: u32,
    /// The one node that all paths of uses from here end at, or this place if they part.
    sink: Place,
    /// The end of its edges in `Program::edges`.
    edges_end: u32,
    /// The writes after this place. A border of a block or region counts as one.
    pub writes_after: u32,
    /// The same for reads and writes together.
    pub effects_after: u32,
    pub region: u32,
    /// How many of its results exist, as far as its class tells.
    results: u32,
    /// One more than the last result that is used, if that is not the first.
    pub used_results: u32,
    /// How many of its results the matches chosen so far need.
    pub needed: u32,
    pub effect: Effect,
    pub is_shareable: bool,
    pub is_parameter: bool,
    pub is_live: bool,
    pub is_in_dead_region: bool,
    /// Whether a chosen match performs its effect.
    pub is_absorbed: bool,
}

#[derive(Debug)]
pub(crate) struct Program<Id> {
    pub schedule: Schedule<Id>,
    /// The place of each index. Stale entries stay, so each is checked against the schedule.
    places: Vec<Place>,
    pub facts: Vec<Facts>,
    edges: Vec<Place>,
    /// The place and result of each output.
    pub outputs: Vec<(Place, u32)>,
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
            edges: Vec::new(),
            outputs: Vec::new(),
            deadlines: FxHashMap::default(),
            live_marks: Vec::new(),
        }
    }

    pub fn analyse(&mut self, graph: &impl Ir<Id = Id>) -> Result<(), GraphError<Id>> {
        self.schedule.refill(graph);
        let writes_in_place = self.read_nodes(graph)?;
        self.read_outputs(graph)?;
        self.read_orderings(graph)?;
        if writes_in_place || !self.schedule.overwritten.is_empty() {
            self.raise_users_of_overwritten(graph)?;
        }
        self.count_uses()
    }

    #[inline]
    pub fn id(&self, place: Place) -> Id {
        self.schedule.order[place as usize]
    }

    #[inline]
    pub fn at(&self, place: Place) -> &Facts {
        &self.facts[place as usize]
    }

    /// The place that defines a value, and which of its results the value is.
    #[inline]
    pub fn locate(&self, graph: &impl Ir<Id = Id>, value: Id) -> Option<(Place, u32)> {
        let (node, result) = graph.result_of(value).unwrap_or((value, 0));
        let place = *self.places.get(graph.index(node))?;
        let is_current = (place as usize) < self.facts.len() && self.id(place) == node;
        is_current.then_some((place, result as u32))
    }

    /// The places that the node at `place` has edges to.
    #[inline]
    pub fn edges(&self, place: Place) -> &[Place] {
        &self.edges[self.edge_range(place as usize)]
    }

    /// Whether its users lie in different trees, so that no one match can hold them all.
    #[inline]
    pub fn is_split(&self, place: Place) -> bool {
        self.at(place).sink == place
    }

    /// Forgets what a selection has noted, apart from the need for the outputs.
    pub fn reset_selection(&mut self) {
        for facts in &mut self.facts {
            (facts.needed, facts.is_absorbed) = (0, false);
        }
        self.need_outputs();
    }

    #[inline]
    pub fn need(&mut self, place: Place, result: u32) {
        let needed = &mut self.facts[place as usize].needed;
        *needed = (*needed).max(result + 1);
    }

    fn need_outputs(&mut self) {
        for index in 0..self.outputs.len() {
            self.need(self.outputs[index].0, self.outputs[index].1);
        }
    }

    #[inline]
    fn edge_range(&self, place: usize) -> std::ops::Range<usize> {
        let start = place.checked_sub(1).map_or(0, |before| self.facts[before].edges_end);
        start as usize..self.facts[place].edges_end as usize
    }

    /// Returns whether any node writes in place.
    fn read_nodes(&mut self, graph: &impl Ir<Id = Id>) -> Result<bool, GraphError<Id>> {
        self.facts.clear();
        self.edges.clear();
        self.facts.reserve(self.schedule.order.len());
        let mut writes_in_place = false;
        for range in 0..=self.schedule.parameters.len() {
            let end = self.schedule.order.len();
            let (nodes_end, parameters_end) =
                self.schedule.parameters.get(range).copied().unwrap_or((end, end));
            for place in self.facts.len()..nodes_end {
                writes_in_place |= self.read_node(graph, self.schedule.order[place])?;
            }
            for place in nodes_end..parameters_end {
                let facts = Facts { is_parameter: true, results: 1, ..Facts::default() };
                self.define(graph, self.schedule.order[place], facts)?;
            }
        }
        Ok(writes_in_place)
    }

    #[inline]
    fn read_node(&mut self, graph: &impl Ir<Id = Id>, id: Id) -> Result<bool, GraphError<Id>> {
        let node = graph.node(id).ok_or(GraphError::NotANode(id))?;
        let mut error = None;
        node.for_each_edge(&mut |_, value| {
            let value = graph.resolve(value);
            match self.locate(graph, value) {
                Some((place, result)) if result < self.at(place).results => {
                    self.edges.push(place);
                    self.note_result(place, result);
                }
                Some(_) => error = Some(GraphError::NoSuchResult(value)),
                None => error = Some(GraphError::UseBeforeDefinition { user: id, value }),
            }
        });
        error.map_or(Ok(()), Err)?;
        let shape = node.class().shape();
        let facts = Facts {
            effect: shape.effect.max(graph.effect(id)),
            is_shareable: shape.flags.shareable,
            results: shape.results.map_or(u32::MAX, |results| results as u32),
            ..Facts::default()
        };
        self.define(graph, id, facts)?;
        Ok(shape.flags.in_place)
    }

    #[inline]
    fn define(
        &mut self,
        graph: &impl Ir<Id = Id>,
        id: Id,
        facts: Facts,
    ) -> Result<(), GraphError<Id>> {
        let (index, place) = (graph.index(id), self.facts.len());
        if index.max(place).max(self.edges.len()) >= NO_PLACE as usize {
            return Err(GraphError::TooLarge);
        }
        if index >= self.places.len() {
            self.places.resize(index + 1, NO_PLACE);
        }
        let earlier = std::mem::replace(&mut self.places[index], place as Place);
        if (earlier as usize) < place && graph.index(self.id(earlier)) == index {
            return Err(GraphError::ScheduledTwice(id));
        }
        self.facts.push(Facts {
            edges_end: self.edges.len() as u32,
            sink: place as Place,
            ..facts
        });
        Ok(())
    }

    #[inline]
    fn note_result(&mut self, place: Place, result: u32) {
        if result > 0 {
            let used = &mut self.facts[place as usize].used_results;
            *used = (*used).max(result + 1);
        }
    }

    fn find(&self, graph: &impl Ir<Id = Id>, id: Id) -> Result<(Place, u32), GraphError<Id>> {
        self.locate(graph, graph.resolve(id)).ok_or(GraphError::NotScheduled(id))
    }

    fn read_outputs(&mut self, graph: &impl Ir<Id = Id>) -> Result<(), GraphError<Id>> {
        self.outputs.clear();
        for index in 0..self.schedule.outputs.len() {
            let id = self.schedule.outputs[index];
            let (place, result) = self.find(graph, id)?;
            if result >= self.at(place).results {
                return Err(GraphError::NoSuchResult(id));
            }
            self.facts[place as usize].uses += 1;
            self.note_result(place, result);
            self.outputs.push((place, result));
        }
        self.need_outputs();
        Ok(())
    }

    fn read_orderings(&mut self, graph: &impl Ir<Id = Id>) -> Result<(), GraphError<Id>> {
        self.deadlines.clear();
        for &(first, second) in &self.schedule.orderings {
            let (before, after) = (self.find(graph, first)?.0, self.find(graph, second)?.0);
            if before >= after {
                return Err(GraphError::OutOfOrder(first, second));
            }
            let deadline = self.deadlines.entry(before).or_insert(after);
            *deadline = after.min(*deadline);
        }
        Ok(())
    }

    /// Makes a read of every node that uses an overwritten value, or an alias of one.
    #[cold]
    fn raise_users_of_overwritten(
        &mut self,
        graph: &impl Ir<Id = Id>,
    ) -> Result<(), GraphError<Id>> {
        let mut is_overwritten = vec![false; self.facts.len()];
        for &value in &self.schedule.overwritten {
            is_overwritten[self.find(graph, value)?.0 as usize] = true;
        }
        // An overwritten alias marks what it aliases, which then marks all its other aliases.
        for place in (0..self.facts.len()).rev() {
            self.for_each_access(graph, place, |input, access, is_alias| {
                is_overwritten[input] |=
                    access == Access::InPlace || (is_alias && is_overwritten[place]);
            });
        }
        for place in 0..self.facts.len() {
            let mut reads = false;
            self.for_each_access(graph, place, |input, access, is_alias| {
                is_overwritten[place] |= is_alias && is_overwritten[input];
                reads |= access != Access::Ignorable && is_overwritten[input];
            });
            let effect = &mut self.facts[place].effect;
            *effect = (*effect).max(if reads { Effect::Reads } else { Effect::Pure });
        }
        Ok(())
    }

    /// Calls `visit` with each input's place, its access, and whether the result aliases it.
    fn for_each_access(
        &self,
        graph: &impl Ir<Id = Id>,
        place: usize,
        mut visit: impl FnMut(usize, Access, bool),
    ) {
        let Some(node) = graph.node(self.schedule.order[place]) else { return };
        let (class, mut inputs) = (node.class(), self.edges(place as Place).iter());
        node.for_each_edge(&mut |slot, _| {
            if let (Some(&input), Some(field)) = (inputs.next(), class.edges().get(slot)) {
                let is_alias = field.access() == Access::InPlace || class.view_of() == Some(slot);
                visit(input as usize, field.access(), is_alias);
            }
        });
    }

    /// Walks backwards, so that a node is reached after all its users.
    fn count_uses(&mut self) -> Result<(), GraphError<Id>> {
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
                Mark::EndRegion => {
                    let is_owned = walk.owner_is_live.ok_or(GraphError::UnbalancedRegions)?;
                    walk.outer.push((walk.region, walk.is_dead, is_owned));
                    (walk.region, walk.is_dead, walk.owner_is_live) =
                        (index as u32 + 1, !is_owned, None);
                }
                Mark::BeginRegion => {
                    let (region, is_dead, is_owned) =
                        walk.outer.pop().ok_or(GraphError::UnbalancedRegions)?;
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
        if walk.outer.is_empty() { Ok(()) } else { Err(GraphError::UnbalancedRegions) }
    }

    fn count_range(&mut self, places: std::ops::Range<usize>, walk: &mut Walk) {
        for place in places.clone().rev() {
            let facts = &mut self.facts[place];
            (facts.writes_after, facts.effects_after, facts.region) =
                (walk.writes, walk.effects, walk.region);
            facts.is_in_dead_region = walk.is_dead;
            facts.is_live = !walk.is_dead && (facts.uses > 0 || facts.effect != Effect::Pure);
            if !facts.is_live {
                continue;
            }
            walk.writes += u32::from(facts.effect == Effect::Writes);
            walk.effects += u32::from(facts.effect != Effect::Pure);
            let sink = facts.sink;
            for edge in self.edge_range(place) {
                let input = self.edges[edge];
                let facts = &mut self.facts[input as usize];
                facts.sink = if facts.uses == 0 || facts.sink == sink { sink } else { input };
                facts.uses += 1;
            }
        }
        if !places.is_empty() {
            walk.owner_is_live = Some(self.facts[places.start].is_live);
        }
    }
}

/// The state of the backward walk.
#[derive(Default)]
struct Walk {
    writes: u32,
    effects: u32,
    region: u32,
    is_dead: bool,
    /// Whether the node that would own a region ending here is live.
    owner_is_live: Option<bool>,
    /// For each region being walked: the region around it, whether that is dead, and whether the
    /// owner is live.
    outer: Vec<(u32, bool, bool)>,
}
