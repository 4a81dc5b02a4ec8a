//! Reads a graph's nodes, outputs and orderings, and checks them against its schedule.

use super::{Def, FURTHER, Facts, Further, IrError, Link, NO_PLACE, Place, Program};
use crate::ir::Ir;
use crate::node::Node;

impl<Id: Copy + Eq> Program<Id> {
    /// Returns whether any node writes in place.
    pub(super) fn read_nodes(&mut self, graph: &impl Ir<Id = Id>) -> Result<bool, IrError<Id>> {
        self.facts.clear();
        self.links.clear();
        self.further.clear();
        self.further_defs.clear();
        check_size(self.schedule.order.len())?;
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
                let facts = Facts { is_parameter: true, has_result: true, ..Facts::default() };
                self.define(graph, self.schedule.order[place], facts)?;
            }
        }
        check_size(self.links.len())?;
        Ok(writes_in_place)
    }

    #[inline(always)]
    fn read_node(&mut self, graph: &impl Ir<Id = Id>, id: Id) -> Result<bool, IrError<Id>> {
        let node = graph.node(id).ok_or(IrError::NotANode(id))?;
        let (first, mut error) = (self.links.len(), None);
        node.for_each_edge(&mut |slot, value| {
            let def = self.use_value(graph, graph.resolve(value)).unwrap_or_else(|found| {
                error = Some(found);
                0
            });
            self.links.push(Link { def, slot: slot as u32 });
        });
        if let Some(error) = error {
            return Err(match error {
                IrError::NotScheduled(value) => IrError::UseBeforeDefinition { user: id, value },
                other => other,
            });
        }
        let (class, raised) = (node.class(), graph.effect(id));
        let shape = class.shape();
        let facts = Facts {
            links: (first as u32, self.links.len() as u32),
            class: class.number() as u32,
            effect: shape.effect.max(raised),
            is_unusual: raised > shape.effect,
            is_shareable: shape.flags.shareable,
            has_result: shape.results != Some(0),
            ..Facts::default()
        };
        self.define(graph, id, facts)?;
        Ok(shape.flags.in_place)
    }

    #[inline(always)]
    fn define(
        &mut self,
        graph: &impl Ir<Id = Id>,
        id: Id,
        facts: Facts,
    ) -> Result<(), IrError<Id>> {
        let (index, place) = (graph.index(id), self.facts.len());
        if index >= self.places.len() {
            check_size(index)?;
            self.places.resize(index + 1, NO_PLACE);
        }
        let earlier = std::mem::replace(&mut self.places[index], place as Place);
        if (earlier as usize) < place && graph.index(self.id(earlier)) == index {
            return Err(IrError::ScheduledTwice(id));
        }
        self.facts.push(Facts { sink: place as Place, ..facts });
        Ok(())
    }

    /// The value `id`, which is about to get a use.
    #[inline]
    pub fn use_value(&mut self, graph: &impl Ir<Id = Id>, id: Id) -> Result<Def, IrError<Id>> {
        match self.place_of(graph, id) {
            Some(place) if self.at(place).has_result => Ok(place),
            _ => self.use_further(graph, id),
        }
    }

    #[cold]
    fn use_further(&mut self, graph: &impl Ir<Id = Id>, id: Id) -> Result<Def, IrError<Id>> {
        let (place, result) = self.locate(graph, id).ok_or(IrError::NotScheduled(id))?;
        let results = graph.node(self.id(place)).map_or(Some(1), |node| node.class().results());
        if results.is_some_and(|results| results <= result as usize) || result == u32::MAX {
            return Err(IrError::NoSuchResult(id));
        }
        if result == 0 {
            return Ok(place);
        }
        let used = &mut self.facts[place as usize].used_results;
        *used = (*used).max(result + 1);
        Ok(*self.further_defs.entry((place, result)).or_insert_with(|| {
            self.further.push(Further { id, place, result });
            FURTHER + (self.further.len() as Def - 1)
        }))
    }

    pub(super) fn find(&self, graph: &impl Ir<Id = Id>, id: Id) -> Result<Place, IrError<Id>> {
        let found = self.locate(graph, graph.resolve(id));
        found.map(|(place, _)| place).ok_or(IrError::NotScheduled(id))
    }

    /// Adds a live node that a rewrite has inserted before `anchor`. Its edges are not counted.
    pub fn append(
        &mut self,
        graph: &impl Ir<Id = Id>,
        id: Id,
        anchor: Place,
    ) -> Result<Place, IrError<Id>> {
        self.schedule.order.push(id);
        self.read_node(graph, id)?;
        check_size(self.links.len().max(self.facts.len()))?;
        let place = self.facts.len() as Place - 1;
        let Facts { region, writes_after, effects_after, .. } = *self.at(anchor);
        let facts = &mut self.facts[place as usize];
        *facts = Facts { region, writes_after, effects_after, is_live: true, ..*facts };
        facts.forget_selection();
        if self.inputs(place).any(|input| self.at(input).is_overwritten) {
            self.raise_if_user(graph, place);
        }
        Ok(place)
    }

    pub(super) fn read_outputs(&mut self, graph: &impl Ir<Id = Id>) -> Result<(), IrError<Id>> {
        self.outputs.clear();
        for index in 0..self.schedule.outputs.len() {
            let def = self.use_value(graph, graph.resolve(self.schedule.outputs[index]))?;
            let place = self.place(def);
            self.facts[place as usize].uses += 1;
            self.need(def);
            self.outputs.push(def);
        }
        Ok(())
    }

    pub(super) fn read_orderings(&mut self, graph: &impl Ir<Id = Id>) -> Result<(), IrError<Id>> {
        self.deadlines.clear();
        for &(first, second) in &self.schedule.orderings {
            let (before, after) = (self.find(graph, first)?, self.find(graph, second)?);
            if before >= after {
                return Err(IrError::OutOfOrder(first, second));
            }
            let deadline = self.deadlines.entry(before).or_insert(after);
            *deadline = after.min(*deadline);
            self.facts[before as usize].is_unusual = true;
        }
        Ok(())
    }
}

fn check_size<Id>(size: usize) -> Result<(), IrError<Id>> {
    if size < FURTHER as usize { Ok(()) } else { Err(IrError::TooLarge) }
}
