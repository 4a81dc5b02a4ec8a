//! The forward pass: reads a graph's nodes, outputs and orderings, and checks them.

use super::{Analysis, Def, HOLE, IrError, Place, Record, flag};
use crate::ir::{Ir, Mark};
use crate::node::{Node, holes, with_holes};

impl<Id: Copy + Eq> Analysis<Id> {
    pub(super) fn read_nodes(&mut self, graph: &impl Ir<Id = Id>) -> Result<(), IrError<Id>> {
        self.facts.scheduled = check_size(self.schedule.order.len())?;
        self.facts.records.reserve(self.schedule.order.len());
        if self.places.len() < self.schedule.order.len() {
            self.places.resize(self.schedule.order.len(), Place::MAX);
        }
        let (mut place, mut last_write, mut last_effect, mut all_flags) = (0, 0, 0, 0);
        for index in 0..=self.outline.marks.len() {
            let mark = self.outline.marks.get(index).copied();
            while place < mark.map_or(self.facts.scheduled, |(at, _)| at as Place) {
                let record = self.read_node(graph, place)?;
                self.facts.records.push(Record { last_write, last_effect, ..record });
                last_write = if record.is(flag::WRITES) { place } else { last_write };
                last_effect = if record.is(flag::EFFECT) { place } else { last_effect };
                all_flags |= record.flags;
                place += 1;
            }
            let Some((_, Mark::Parameters(count))) = mark else {
                (last_write, last_effect) = (place, place);
                continue;
            };
            for _ in 0..count {
                self.define(graph, self.id(place), place, 0)?;
                self.facts.records.push(Record::new(place, flag::PARAMETER));
                place += 1;
            }
        }
        self.facts.has_overwrites =
            all_flags & flag::IN_PLACE != 0 || !self.schedule.overwritten.is_empty();
        self.record_further()
    }

    #[inline(always)]
    fn read_node(&mut self, graph: &impl Ir<Id = Id>, place: Place) -> Result<Record, IrError<Id>> {
        let id = self.id(place);
        let node = graph.node(id).ok_or(IrError::NotANode(id))?;
        let class = node.class();
        let number = class.number() as u32;
        let mut record = Record::new(place, class.flags() | flag::of_effect(graph.effect(id)));
        record.class = if number < self.classes { number } else { 0 };
        // The visitor does next to nothing, so that the IR's `match` stays small and is inlined.
        let (mut values, mut count) = ([id; 2], 0);
        if !record.is(flag::LISTED) {
            node.for_each_edge(&mut |slot, value| (values[slot & 1], count) = (value, slot + 1));
        }
        let mut is_inline = !record.is(flag::LISTED);
        for slot in (0..2).take_while(|&slot| slot < count) {
            match self.first_result(graph, graph.resolve(values[slot]), place) {
                Some(def) => record.inputs[slot] = def,
                None => is_inline = false,
            }
        }
        if !is_inline {
            (record.list, record.inputs) = self.read_list(graph, &node, place)?;
            record.flags |= flag::LISTED;
        }
        self.define(graph, id, place, record.flags)?;
        Ok(record)
    }

    /// Appends the edges of `node` to the lists. Returns where they start, and the first two.
    #[inline(never)]
    fn read_list(
        &mut self,
        graph: &impl Ir<Id = Id>,
        node: &impl Node<Id>,
        place: Place,
    ) -> Result<(u32, [Def; 2]), IrError<Id>> {
        let (list, fields) = (self.facts.lists.len(), node.class().edges());
        let first = list + fields.len() + 1;
        self.facts.lists.resize(first, first as u32);
        let mut error = None;
        node.for_each_edge(&mut |slot, value| match self.use_value(graph, value, place) {
            Ok(def) if slot < fields.len() => {
                self.facts.lists.push(def);
                self.facts.lists[list + slot + 1] = self.facts.lists.len() as u32;
            }
            Ok(_) => {}
            Err(IrError::NotScheduled(value)) => {
                error = Some(IrError::UseBeforeDefinition { user: self.id(place), value });
            }
            Err(other) => error = Some(other),
        });
        error.map_or(Ok(()), Err)?;
        // An empty field ends where the one before it does.
        (list + 1..first).for_each(|end| {
            self.facts.lists[end] = self.facts.lists[end].max(self.facts.lists[end - 1])
        });
        if node.class().shape().flags.has_special_edges {
            self.insert_holes(node, list);
        }
        let edge = |index| self.facts.lists.get(first + index).copied().filter(|&def| def != HOLE);
        Ok((list as u32, [edge(0).unwrap_or(place), edge(1).unwrap_or(place)]))
    }

    #[cold]
    fn insert_holes(&mut self, node: &impl Node<Id>, list: usize) {
        let fields = node.class().edges().len();
        let first = list + fields + 1;
        let (edges, mut start) = (self.facts.lists.split_off(first), 0);
        for slot in 0..fields {
            let end = self.facts.lists[list + slot + 1] as usize - first;
            let defs = edges[start..end].iter().copied();
            self.facts
                .lists
                .extend(with_holes(defs, holes(node, slot)).map(|def| def.unwrap_or(HOLE)));
            self.facts.lists[list + slot + 1] = self.facts.lists.len() as u32;
            start = end;
        }
    }

    #[inline(always)]
    fn define(
        &mut self,
        graph: &impl Ir<Id = Id>,
        id: Id,
        place: Place,
        flags: u32,
    ) -> Result<(), IrError<Id>> {
        let index = graph.index(id);
        if index >= self.places.len() {
            check_size(index)?;
            self.places.resize(index + 1, Place::MAX);
        }
        // The flag puts a node without a result after every user, so that no use of it is found.
        let entry = place | (flags & flag::NO_RESULT);
        let earlier = std::mem::replace(&mut self.places[index], entry) & !flag::NO_RESULT;
        if earlier < place && graph.index(self.id(earlier)) == index && !self.is_further(earlier) {
            return Err(IrError::ScheduledTwice(id));
        }
        Ok(())
    }

    fn is_further(&self, def: Def) -> bool {
        self.at(def).is(flag::FURTHER)
    }

    /// The place of `id`, if it is a parameter or a first result that is defined before `user`.
    #[inline(always)]
    fn first_result(&self, graph: &impl Ir<Id = Id>, id: Id, user: Place) -> Option<Place> {
        let place = *self.places.get(graph.index(id))?;
        (place < user && self.id(place) == id).then_some(place)
    }

    /// The value that an edge to `id` means, for a user at `user`.
    #[inline]
    pub fn use_value(
        &mut self,
        graph: &impl Ir<Id = Id>,
        id: Id,
        user: Place,
    ) -> Result<Def, IrError<Id>> {
        let id = graph.resolve(id);
        self.first_result(graph, id, user).map_or_else(|| self.use_further(graph, id), Ok)
    }

    #[inline(never)]
    fn use_further(&mut self, graph: &impl Ir<Id = Id>, id: Id) -> Result<Def, IrError<Id>> {
        let (place, result) = self.locate(graph, id).ok_or(IrError::NotScheduled(id))?;
        let results = graph.node(self.id(place)).map_or(Some(1), |node| node.class().results());
        if results.is_some_and(|results| results <= result as usize) || result == u32::MAX {
            return Err(IrError::NoSuchResult(id));
        }
        if let Some(known) = self.result(place, result) {
            return Ok(known);
        }
        self.at_mut(place).flags |= flag::SEVERAL_RESULTS;
        let results = self.facts.results.entry(place).or_default();
        results.used = results.used.max(result + 1);
        let def = self.schedule.order.len() as Def;
        self.schedule.order.push(id);
        self.facts.further.insert((place, result), def);
        self.facts.unrecorded.push((place, result));
        Ok(def)
    }

    /// Makes the records of the further results that have been met.
    pub fn record_further(&mut self) -> Result<(), IrError<Id>> {
        let records = self.facts.unrecorded.drain(..);
        self.facts.records.extend(
            records.map(|(place, list)| Record { list, ..Record::new(place, flag::FURTHER) }),
        );
        check_size(self.facts.lists.len().max(self.facts.records.len())).map(drop)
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
        let place = self.facts.records.len() as Place;
        self.schedule.order.push(id);
        let record = self.read_node(graph, place)?;
        let flags = record.flags | flag::LIVE | (self.at(anchor).flags & flag::CONFINED);
        self.facts.records.push(Record { flags, ..record });
        if !self.facts.regions.is_empty() {
            self.facts.regions.resize(self.facts.records.len(), self.region(anchor));
        }
        self.record_further().map(|()| place)
    }

    pub(super) fn read_outputs(&mut self, graph: &impl Ir<Id = Id>) -> Result<(), IrError<Id>> {
        for index in 0..self.schedule.outputs.len() {
            let def = self.use_value(graph, self.schedule.outputs[index], self.facts.scheduled)?;
            self.record_further()?;
            let place = self.place(def);
            self.at_mut(place).uses += 1;
            self.need(def);
            self.outputs.push(def);
        }
        Ok(())
    }

    pub(super) fn read_orderings(&mut self, graph: &impl Ir<Id = Id>) -> Result<(), IrError<Id>> {
        for index in 0..self.schedule.orderings.len() {
            let (first, second) = self.schedule.orderings[index];
            let (before, after) = (self.find(graph, first)?, self.find(graph, second)?);
            if before >= after {
                return Err(IrError::OutOfOrder(first, second));
            }
            self.set_deadline(before, after);
        }
        Ok(())
    }
}

fn check_size<Id>(size: usize) -> Result<u32, IrError<Id>> {
    if size < flag::NO_RESULT as usize { Ok(size as u32) } else { Err(IrError::TooLarge) }
}
