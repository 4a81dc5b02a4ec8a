//! Makes a read of every node that uses a value, or an alias of one, that is overwritten in place.

use super::{Analysis, HOLE, IrError, Place, flag};
use crate::ir::Ir;
use crate::node::{Access, Node};

impl<Id: Copy + Eq> Analysis<Id> {
    #[cold]
    pub(super) fn find_overwritten(&mut self, graph: &impl Ir<Id = Id>) -> Result<(), IrError<Id>> {
        for index in 0..self.schedule.overwritten.len() {
            let place = self.find(graph, self.schedule.overwritten[index])?;
            self.at_mut(place).flags |= flag::OVERWRITTEN;
        }
        // An overwritten alias marks what it aliases, which then marks all its other aliases.
        (0..self.scheduled).rev().for_each(|place| self.mark_inputs(graph, place, |_| {}));
        (0..self.scheduled).for_each(|place| self.raise_if_user(graph, place));
        Ok(())
    }

    /// Marks the inputs that the node overwrites, or that it is an overwritten alias of.
    pub fn mark_inputs(
        &mut self,
        graph: &impl Ir<Id = Id>,
        place: Place,
        mut on_marked: impl FnMut(Place),
    ) {
        self.for_each_access(graph, place, |facts, input, access, is_alias| {
            let is_overwritten =
                access == Access::InPlace || (is_alias && facts.at(place).is(flag::OVERWRITTEN));
            if is_overwritten && !facts.at(input).is(flag::OVERWRITTEN) {
                facts.at_mut(input).flags |= flag::OVERWRITTEN;
                on_marked(input);
            }
        });
    }

    pub fn raise_if_user(&mut self, graph: &impl Ir<Id = Id>, place: Place) {
        self.for_each_access(graph, place, |facts, input, access, is_alias| {
            if facts.at(input).is(flag::OVERWRITTEN) {
                facts.at_mut(place).flags &= !flag::NARROW;
                facts.at_mut(place).flags |= (u32::from(is_alias) * flag::OVERWRITTEN)
                    | (u32::from(access != Access::Ignorable) * (flag::READS | flag::PENDING));
            }
        });
    }

    /// Calls `visit` with each input's place, its access, and whether the result aliases it.
    fn for_each_access(
        &mut self,
        graph: &impl Ir<Id = Id>,
        place: Place,
        mut visit: impl FnMut(&mut Self, Place, Access, bool),
    ) {
        let node = graph.node(self.id(place)).filter(|_| !self.at(place).is(flag::PARAMETER));
        let Some(class) = node.map(|node| node.class()) else { return };
        for (slot, field) in class.edges().iter().enumerate().filter(|(_, it)| !it.is_ordering()) {
            let is_alias = field.access() == Access::InPlace || class.view_of() == Some(slot);
            for index in 0..self.field(place, slot as u32, 0).len() {
                let def = self.field(place, slot as u32, 0)[index];
                if def != HOLE {
                    visit(self, self.place(def), field.access(), is_alias);
                }
            }
        }
    }
}
