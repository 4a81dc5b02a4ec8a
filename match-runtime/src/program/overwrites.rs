//! Makes a read of every node that uses a value, or an alias of one, that is overwritten in place.

use super::{IrError, Place, Program};
use crate::ir::Ir;
use crate::node::{Access, Effect, Node};

impl<Id: Copy + Eq> Program<Id> {
    #[cold]
    pub(super) fn raise_users_of_overwritten(
        &mut self,
        graph: &impl Ir<Id = Id>,
    ) -> Result<(), IrError<Id>> {
        for index in 0..self.schedule.overwritten.len() {
            let place = self.find(graph, self.schedule.overwritten[index])?;
            self.facts[place as usize].is_overwritten = true;
        }
        // An overwritten alias marks what it aliases, which then marks all its other aliases.
        for place in (0..self.facts.len()).rev() {
            self.for_each_access(graph, place, |facts, input, access, is_alias| {
                facts[input].is_overwritten |=
                    access == Access::InPlace || (is_alias && facts[place].is_overwritten);
            });
        }
        (0..self.facts.len() as Place).for_each(|place| self.raise_if_user(graph, place));
        self.facts.iter_mut().for_each(|facts| facts.is_unusual |= facts.is_overwritten);
        Ok(())
    }

    pub(super) fn raise_if_user(&mut self, graph: &impl Ir<Id = Id>, place: Place) {
        let place = place as usize;
        self.for_each_access(graph, place, |facts, input, access, is_alias| {
            if facts[input].is_overwritten {
                facts[place].is_overwritten |= is_alias;
                if access != Access::Ignorable {
                    facts[place].is_unusual |= facts[place].effect == Effect::Pure;
                    facts[place].effect = facts[place].effect.max(Effect::Reads);
                }
            }
        });
    }

    /// Calls `visit` with each input's place, its access, and whether the result aliases it.
    fn for_each_access(
        &mut self,
        graph: &impl Ir<Id = Id>,
        place: usize,
        mut visit: impl FnMut(&mut [super::Facts], usize, Access, bool),
    ) {
        let Some(node) = graph.node(self.schedule.order[place]) else { return };
        let class = node.class();
        for link in &self.links[self.facts[place].link_range()] {
            let (input, slot) = (self.place(link.def), link.slot as usize);
            if let Some(field) = class.edges().get(slot) {
                let is_alias = field.access() == Access::InPlace || class.view_of() == Some(slot);
                visit(&mut self.facts, input as usize, field.access(), is_alias);
            }
        }
    }
}
