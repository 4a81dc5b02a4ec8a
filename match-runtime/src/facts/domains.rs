//! Alias classes: how far a read can sink, given the domains that it and the writes touch.

use super::{Analysis, Facts, Place, flag};
use crate::ir::Ir;

/// Of an effect that does not touch every domain.
#[derive(Clone, Copy, Debug)]
pub(super) struct Narrow {
    mask: u64,
    /// For a read, the last place to which it can sink.
    pub limit: Place,
}

impl Facts {
    /// The domains of the effect at `place`, unless that is all of them.
    #[inline]
    pub fn domains(&self, place: Place) -> Option<u64> {
        self.at(place).is(flag::NARROW).then(|| self.narrow[&place].mask)
    }
}

/// The numbers of the set bits.
pub(crate) fn each_domain(mask: u64) -> impl Iterator<Item = usize> {
    let masks = std::iter::successors(Some(mask), |&rest| Some(rest & rest.wrapping_sub(1)));
    masks.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as usize)
}

impl<Id: Copy + Eq> Analysis<Id> {
    /// Whatever touches a value that is overwritten in place conflicts with every effect.
    pub(super) fn read_domains(&mut self, graph: &impl Ir<Id = Id>, place: Place, limit: Place) {
        let is_overwritten = |def| self.at(self.place(def)).is(flag::OVERWRITTEN);
        let is_wide = self.at(place).is(flag::IN_PLACE) || self.inputs(place).any(is_overwritten);
        match graph.domains(self.id(place)) {
            mask if mask != u64::MAX && !is_wide => {
                self.at_mut(place).flags |= flag::NARROW;
                self.narrow.insert(place, Narrow { mask, limit });
            }
            _ => {}
        }
    }

    /// Goes backwards, with the next write to each domain.
    #[cold]
    pub(super) fn order_domains(&mut self, graph: &impl Ir<Id = Id>) {
        let (mut next_writes, mut next_barrier) = ([Place::MAX; 64], Place::MAX);
        let mut marks = self.outline.marks.len();
        for place in (0..self.scheduled).rev() {
            while let Some(&(_, mark)) =
                self.outline.marks[..marks].last().filter(|it| it.0 > place as usize)
            {
                next_barrier = if mark.is_border() { place } else { next_barrier };
                marks -= 1;
            }
            if !self.at(place).is(flag::EFFECT) {
                continue;
            }
            self.read_domains(graph, place, next_barrier);
            match (self.at(place).is(flag::WRITES), self.facts.narrow.get_mut(&place)) {
                (true, None) => next_barrier = place,
                (true, Some(write)) => {
                    each_domain(write.mask).for_each(|it| next_writes[it] = place)
                }
                (false, Some(read)) => {
                    read.limit = each_domain(read.mask)
                        .fold(read.limit, |least, it| least.min(next_writes[it]));
                }
                (false, None) => {}
            }
        }
    }
}
