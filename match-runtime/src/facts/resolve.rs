//! Resolves and checks what the forward pass has left: further results, outputs and orderings.

use super::read::Unresolved;
use super::{Analysis, Def, EdgeKind, IrError, Place, Record, flag};
use crate::ir::Ir;
use crate::node::Node;

impl<Id: Copy + Eq> Analysis<Id> {
    pub(super) fn resolve_edges(&mut self, graph: &impl Ir<Id = Id>) -> Result<(), IrError<Id>> {
        for number in 0..self.unresolved.len() {
            let Unresolved { user, index, value } = self.unresolved[number];
            let kind = self.kind(user, index as usize);
            let is_defined = |&(place, _): &(Place, u32)| place < user || kind == EdgeKind::Late;
            let source = self.locate(graph, value).filter(is_defined);
            let source =
                source.ok_or(IrError::UseBeforeDefinition { user: self.id(user), value })?;
            let def = match kind {
                EdgeKind::Value => self.use_result(graph, value, source)?,
                _ => self.use_special(graph, value)?,
            };
            self.at_mut(user).flags |= u32::from(source.1 > 0) * flag::USES_FURTHER;
            self.set_edge(user, index as usize, def);
        }
        self.unresolved.clear();
        super::check_size(self.lists.len()).map(drop)
    }

    /// The value that an edge to `id` means.
    #[inline]
    pub fn use_value(&mut self, graph: &impl Ir<Id = Id>, id: Id) -> Result<Def, IrError<Id>> {
        let id = graph.resolve(id);
        match self.locate(graph, id).ok_or(IrError::NotScheduled(id))? {
            (place, 0) if !self.at(place).is(flag::NO_RESULT) => Ok(place),
            source => self.use_result(graph, id, source),
        }
    }

    /// A further result gets its record when it is first used.
    fn use_result(
        &mut self,
        graph: &impl Ir<Id = Id>,
        id: Id,
        (place, result): (Place, u32),
    ) -> Result<Def, IrError<Id>> {
        let results = graph.node(self.id(place)).map_or(Some(1), |node| node.class().results());
        if results.is_some_and(|results| results <= result as usize) || result == u32::MAX {
            return Err(IrError::NoSuchResult(id));
        }
        if let Some(known) = self.result(place, result) {
            return Ok(known);
        }
        self.at_mut(place).flags |= flag::SEVERAL_RESULTS;
        let results = self.results.entry(place).or_default();
        results.used = results.used.max(result + 1);
        let def = super::check_size(self.records.len())?;
        self.schedule.order.push(id);
        self.further.insert((place, result), def);
        self.records.push(Record { list: result, ..Record::new(place, flag::FURTHER) });
        Ok(def)
    }

    pub(super) fn find(&self, graph: &impl Ir<Id = Id>, id: Id) -> Result<Place, IrError<Id>> {
        let found = self.locate(graph, graph.resolve(id));
        found.map(|(place, _)| place).ok_or(IrError::NotScheduled(id))
    }

    pub(super) fn read_outputs(&mut self, graph: &impl Ir<Id = Id>) -> Result<(), IrError<Id>> {
        for index in 0..self.schedule.outputs.len() {
            let def = self.use_value(graph, self.schedule.outputs[index])?;
            self.pin(def);
            self.outputs.push(def);
        }
        Ok(())
    }

    /// A token may name a node without a result, but a live phi or a late edge needs a value.
    pub(super) fn check_pinned(&self) -> Result<(), IrError<Id>> {
        let void = self.pinned.iter().find(|&&def| self.at(def).is(flag::NO_RESULT));
        void.map_or(Ok(()), |&def| Err(IrError::NoSuchResult(self.id(def))))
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
