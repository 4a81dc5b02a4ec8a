//! The forward pass: makes a record of each node.
//!
//! It resolves the edges that lead to an earlier first result, which are nearly all. The rest it
//! leaves to `resolve`.

use super::edges::HEADER;
use super::{Analysis, Def, EdgeKind, HOLE, IrError, Place, Record, flag};
use crate::ir::{Ir, Mark};
use crate::node::{Node, holes, with_holes};

/// An edge that the forward pass could not resolve.
#[derive(Clone, Copy, Debug)]
pub(super) struct Unresolved<Id> {
    pub user: Place,
    /// Among the user's edges.
    pub index: u32,
    pub value: Id,
}

/// The parts of an analysis that the pass works on, as plain slices.
struct Reader<'a, I: Ir> {
    graph: &'a I,
    ids: &'a [I::Id],
    places: &'a mut [Place],
    lists: &'a mut Vec<u32>,
    unresolved: &'a mut Vec<Unresolved<I::Id>>,
    classes: u32,
    /// The effects that `Ir::effect` has added to some node, and whether any is narrow.
    raised: u32,
}

impl<Id: Copy + Eq> Analysis<Id> {
    pub(super) fn read_nodes(&mut self, graph: &impl Ir<Id = Id>) -> Result<(), IrError<Id>> {
        let last = self.schedule.order.iter().fold(0, |last, &id| last.max(graph.index(id)));
        self.scheduled = super::check_size(self.schedule.order.len())?;
        self.make_room(last)?;
        let (mut records, marks) =
            (std::mem::take(&mut self.records), std::mem::take(&mut self.outline.marks));
        records.resize(self.schedule.order.len(), Record::new(0, flag::PARAMETER));
        let found = self.reader(graph).read_all(&mut records, &marks);
        (self.records, self.outline.marks) = (records, marks);
        (self.all_flags, self.raised) = found?;
        self.has_overwrites =
            self.all_flags & flag::IN_PLACE != 0 || !self.schedule.overwritten.is_empty();
        self.resolve_edges(graph)
    }

    /// Adds a live node that a rewrite has inserted before `anchor`. Its edges are not counted.
    pub fn append(
        &mut self,
        graph: &impl Ir<Id = Id>,
        id: Id,
        anchor: Place,
    ) -> Result<Place, IrError<Id>> {
        let place = super::check_size(self.records.len())?;
        self.make_room(graph.index(id))?;
        self.schedule.order.push(id);
        let mut record = self.reader(graph).read(place)?;
        record.flags |= flag::LIVE | (self.at(anchor).flags & flag::CONFINED);
        self.records.push(record);
        if self.has_regions() {
            let region = self.region(anchor);
            self.regions.resize(place as usize + 1, region);
        }
        if self.has_loops() {
            let depth = self.loop_depth(anchor);
            self.loop_depths.resize(place as usize + 1, depth);
        }
        self.all_flags |= record.flags;
        self.resolve_edges(graph)?;
        if record.is(flag::EFFECT) {
            // The rewriter's own order tells how far it can sink.
            self.read_domains(graph, place, place);
        }
        Ok(place)
    }

    #[inline]
    fn make_room(&mut self, index: usize) -> Result<(), IrError<Id>> {
        if index >= self.places.len() {
            self.places.resize(super::check_size(index)? as usize + 1, Place::MAX);
        }
        Ok(())
    }

    #[inline(always)]
    fn reader<'a, I: Ir<Id = Id>>(&'a mut self, graph: &'a I) -> Reader<'a, I> {
        let Self { facts, schedule, unresolved } = self;
        let (ids, lists, classes) = (&schedule.order, &mut facts.lists, facts.classes);
        Reader { graph, ids, places: &mut facts.places, lists, unresolved, classes, raised: 0 }
    }
}

impl<I: Ir> Reader<'_, I> {
    /// Returns the flags that any node has, and the effects that were raised.
    #[inline(never)]
    fn read_all(
        self,
        records: &mut [Record],
        marks: &[(usize, Mark)],
    ) -> Result<(u32, u32), IrError<I::Id>> {
        // A copy in locals, which no store to a record can be thought to change.
        let mut this = Reader { ..self };
        let (mut start, mut last_write, mut all_flags) = (0, 0, 0);
        for &(end, mark) in marks.iter().chain([&(records.len(), Mark::Block(0))]) {
            for (place, slot) in (start as Place..).zip(&mut records[start..end]) {
                *slot = Record { last_write, ..this.read(place)? };
                last_write = if slot.is(flag::WRITES) { place } else { last_write };
                all_flags |= slot.flags;
            }
            start = end;
            if let Mark::Parameters(count) = mark {
                start += count;
                let mut parameters = (end as Place..).zip(&this.ids[end..start]);
                parameters.try_for_each(|(place, &id)| this.define(id, place, 0))?;
            } else {
                last_write = end as Place;
            }
        }
        Ok((all_flags, this.raised))
    }

    #[inline(always)]
    fn read(&mut self, place: Place) -> Result<Record, IrError<I::Id>> {
        let (graph, id) = (self.graph, self.ids[place as usize]);
        let node = graph.node(id).ok_or(IrError::NotANode(id))?;
        let (class, raised) = (node.class(), flag::of_effect(graph.effect(id)));
        let (number, mut record) = (class.number() as u32, Record::new(place, class.flags()));
        record.class = if number < self.classes { number } else { 0 };
        self.raised |= raised & !record.flags;
        record.flags |= raised;
        if record.is(flag::EFFECT) && graph.domains(id) != u64::MAX {
            self.raised |= flag::NARROW;
        }
        if record.is(flag::LISTED) {
            (record.list, record.inputs) = match record.is(flag::BOUNDED) {
                false => self.read_list(&node, place),
                true => self.reborrow().read_fields(&node, place),
            };
        } else {
            // The visitor does next to nothing, so that the IR's `match` stays small.
            let (mut first, mut second) = (None, None);
            node.for_each_edge(&mut |slot, id| {
                *(if slot == 0 { &mut first } else { &mut second }) = Some(id)
            });
            if let Some(first) = first {
                record.inputs[0] = self.edge(first, place, 0);
                record.inputs[1] = second.map_or(place, |second| self.edge(second, place, 1));
            }
        }
        self.define(id, place, record.flags)?;
        Ok(record)
    }

    /// Lists the edges of a node whose fields are single inputs, but for the last.
    #[inline(always)]
    fn read_list(&mut self, node: &I::Node<'_>, place: Place) -> (u32, [Def; 2]) {
        let list = self.lists.len();
        self.lists.extend([0, node.class().edges().len() as u32]);
        node.for_each_edge(&mut |_, value| {
            let def = self.edge(value, place, self.lists.len() - list - HEADER);
            self.lists.push(def);
        });
        self.close_list(list, place)
    }

    #[inline(always)]
    fn close_list(&mut self, list: usize, place: Place) -> (u32, [Def; 2]) {
        self.lists[list] = self.lists.len() as u32;
        let edge = |index| self.lists.get(list + HEADER + index).filter(|&&def| def != HOLE);
        (list as u32, [0, 1].map(|index| edge(index).copied().unwrap_or(place)))
    }

    /// Lists the edges of any node with their holes, and then where each field ends.
    #[inline(never)]
    fn read_fields(mut self, node: &I::Node<'_>, place: Place) -> (u32, [Def; 2]) {
        let (list, fields) = (self.lists.len(), node.class().edges());
        self.lists.extend([0, fields.len() as u32]);
        // The ends gather before the edges, and move behind them at last.
        self.lists.resize(list + HEADER + fields.len(), 0);
        let (first, unresolved) = (self.lists.len(), self.unresolved.len());
        node.for_each_edge(&mut |slot, value| {
            let def = self.edge(value, place, self.lists.len() - first);
            self.lists.push(def);
            self.lists[list + HEADER + slot.min(fields.len() - 1)] += 1;
        });
        if fields.iter().any(|field| field.has_holes()) {
            self.insert_holes(node, list + HEADER, unresolved);
        }
        let edges = self.lists.len() - first;
        self.lists[list + HEADER..].rotate_left(fields.len());
        let end = list + HEADER + edges;
        let mut bound = (list + HEADER) as u32;
        for length in &mut self.lists[end..] {
            bound += *length;
            *length = bound;
        }
        let edge = |index| self.lists[..end].get(list + HEADER + index).filter(|&&def| def != HOLE);
        let inputs = [0, 1].map(|index| edge(index).copied().unwrap_or(place));
        self.lists[list] = end as u32;
        if node.class().flags() & flag::SPECIAL != 0 {
            for (slot, field) in fields.iter().enumerate() {
                let length = self.lists[end + slot] as usize + end + fields.len() - list - HEADER;
                self.lists.resize(length, EdgeKind::of(node.class(), field) as u32);
            }
        }
        (list as u32, inputs)
    }

    /// The lengths of the fields start at `lengths`, and the node's unresolved edges at `unresolved`.
    fn insert_holes(&mut self, node: &I::Node<'_>, lengths: usize, mut unresolved: usize) {
        let first = lengths + node.class().edges().len();
        let mut edges = self.lists.split_off(first).into_iter().zip(0..);
        for slot in 0..first - lengths {
            let start = self.lists.len();
            let field = edges.by_ref().take(self.lists[lengths + slot] as usize);
            for edge in with_holes(field, holes(node, slot)) {
                let is_this = |it: &&mut Unresolved<_>| Some(it.index) == edge.map(|edge| edge.1);
                if let Some(moved) = self.unresolved.get_mut(unresolved).filter(is_this) {
                    moved.index = (self.lists.len() - first) as u32;
                    unresolved += 1;
                }
                self.lists.push(edge.map_or(HOLE, |edge| edge.0));
            }
            self.lists[lengths + slot] = (self.lists.len() - start) as u32;
        }
    }

    /// The place of `value`, if it is a parameter or a first result before `user`.
    #[inline(always)]
    fn edge(&mut self, value: I::Id, user: Place, index: usize) -> Def {
        let value = self.graph.resolve(value);
        match self.places.get(self.graph.index(value)) {
            Some(&place) if place < user && self.ids.get(place as usize) == Some(&value) => place,
            _ => defer(self.unresolved, Unresolved { user, index: index as u32, value }),
        }
    }

    #[inline(always)]
    fn define(&mut self, id: I::Id, place: Place, flags: u32) -> Result<(), IrError<I::Id>> {
        let index = self.graph.index(id);
        let entry = self.places.get_mut(index).ok_or(IrError::TooLarge)?;
        // The flag puts a node without a result after every user, so that no use of it is found.
        let earlier =
            std::mem::replace(entry, place | (flags & flag::NO_RESULT)) & !flag::NO_RESULT;
        if earlier < place && self.graph.index(self.ids[earlier as usize]) == index {
            return check_twice(self.graph, self.ids[earlier as usize], id);
        }
        Ok(())
    }

    /// Lets a call out of line have the reader, without forcing it into memory.
    #[inline(always)]
    fn reborrow(&mut self) -> Reader<'_, I> {
        Reader { places: self.places, lists: self.lists, unresolved: self.unresolved, ..*self }
    }
}

/// A further result may have any index.
#[cold]
fn check_twice<I: Ir>(graph: &I, earlier: I::Id, id: I::Id) -> Result<(), IrError<I::Id>> {
    if graph.result_of(earlier).is_some() { Ok(()) } else { Err(IrError::ScheduledTwice(id)) }
}

/// Returns a value that stands in for the edge until it is resolved.
#[cold]
fn defer<Id>(unresolved: &mut Vec<Unresolved<Id>>, edge: Unresolved<Id>) -> Def {
    unresolved.push(edge);
    0
}
