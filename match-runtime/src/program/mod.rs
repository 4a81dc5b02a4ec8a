//! Checks a graph's schedule, and finds in linear time what fold safety asks about each node.

mod error;
mod overwrites;
mod uses;

use rustc_hash::FxHashMap;

use crate::ir::{Ir, Mark, Schedule};
use crate::node::{Effect, Node};
pub use error::GraphError;

/// An index into the schedule.
pub(crate) type Place = u32;

pub(crate) const NO_PLACE: Place = Place::MAX;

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
    /// Whether it, or an alias of it, is overwritten in place.
    pub is_overwritten: bool,
}

impl Facts {
    /// Leaves `uses` alone to say whether the node is shared, as it must when the graph changes.
    #[inline]
    pub fn forget_selection(&mut self) {
        (self.sink, self.needed) = (NO_PLACE, 0);
    }
}

#[derive(Debug)]
pub(crate) struct Program<Id> {
    pub schedule: Schedule<Id>,
    /// The place of each index. Stale entries stay, so each is checked against the schedule.
    places: Vec<Place>,
    pub facts: Vec<Facts>,
    pub edges: Vec<Place>,
    /// The id on each edge to a result other than the first, by index in `edges`.
    pub further_results: FxHashMap<u32, Id>,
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
            further_results: FxHashMap::default(),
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
    pub fn edge_range(&self, place: usize) -> std::ops::Range<usize> {
        let start = place.checked_sub(1).map_or(0, |before| self.facts[before].edges_end);
        start as usize..self.facts[place].edges_end as usize
    }

    /// Returns whether any node writes in place.
    fn read_nodes(&mut self, graph: &impl Ir<Id = Id>) -> Result<bool, GraphError<Id>> {
        self.facts.clear();
        self.edges.clear();
        self.further_results.clear();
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
                    if result > 0 {
                        self.set_edge(self.edges.len() as u32 - 1, value, place, result);
                    }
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

    pub fn find_value(
        &self,
        graph: &impl Ir<Id = Id>,
        id: Id,
    ) -> Result<(Place, u32), GraphError<Id>> {
        let (place, result) = self.find(graph, id)?;
        if result < self.at(place).results {
            Ok((place, result))
        } else {
            Err(GraphError::NoSuchResult(id))
        }
    }

    /// Makes the edge at `index` lead to `id`, which is the given result of `place`.
    pub fn set_edge(&mut self, index: u32, id: Id, place: Place, result: u32) {
        self.edges[index as usize] = place;
        self.note_result(place, result);
        if result > 0 {
            self.further_results.insert(index, id);
        } else if !self.further_results.is_empty() {
            self.further_results.remove(&index);
        }
    }

    /// Adds a live node that a rewrite has inserted before `anchor`. Its edges are not counted.
    pub fn append(
        &mut self,
        graph: &impl Ir<Id = Id>,
        id: Id,
        anchor: Place,
    ) -> Result<Place, GraphError<Id>> {
        self.schedule.order.push(id);
        self.read_node(graph, id)?;
        let place = self.facts.len() as Place - 1;
        let Facts { region, writes_after, effects_after, .. } = *self.at(anchor);
        let facts = &mut self.facts[place as usize];
        *facts = Facts { region, writes_after, effects_after, is_live: true, ..*facts };
        facts.forget_selection();
        if self.edges(place).iter().any(|&input| self.at(input).is_overwritten) {
            self.raise_if_user(graph, place);
        }
        Ok(place)
    }

    fn read_outputs(&mut self, graph: &impl Ir<Id = Id>) -> Result<(), GraphError<Id>> {
        self.outputs.clear();
        for index in 0..self.schedule.outputs.len() {
            let id = self.schedule.outputs[index];
            let (place, result) = self.find_value(graph, id)?;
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
}
