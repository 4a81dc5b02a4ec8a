//! The facts of a graph, with the ids that they stand for.

use std::ops::{Deref, DerefMut};

use super::read::Unresolved;
use super::{Def, Facts, IrError, Place, flag};
use crate::ir::{Ir, Schedule};
use crate::matcher::Index;

/// What an analysis is wanted for.
#[derive(Clone, Copy)]
pub(crate) struct Purpose<'a> {
    /// Without one, only the uses are wanted.
    pub index: Option<&'a Index>,
    pub is_rewriting: bool,
    pub heeds_loops: bool,
}

#[derive(Debug)]
pub(crate) struct Analysis<Id> {
    pub facts: Facts,
    /// Its `order` holds the id of every [`Def`].
    pub schedule: Schedule<Id>,
    pub(super) unresolved: Vec<Unresolved<Id>>,
}

impl<Id: Copy + Eq> Analysis<Id> {
    pub fn new() -> Self {
        Self { facts: Facts::default(), schedule: Schedule::new(), unresolved: Vec::new() }
    }

    pub fn analyse(
        &mut self,
        graph: &impl Ir<Id = Id>,
        purpose: Purpose<'_>,
    ) -> Result<(), IrError<Id>> {
        let Purpose { index, is_rewriting, heeds_loops } = purpose;
        self.schedule.wants_loop_depths = heeds_loops;
        self.schedule.refill(graph);
        self.facts.restart(&mut self.schedule.outline, index.map_or(0, |index| index.classes));
        self.unresolved.clear();
        self.read_nodes(graph)?;
        self.read_outputs(graph)?;
        self.read_orderings(graph)?;
        if self.has_overwrites {
            self.find_overwritten(graph)?;
        }
        if index.is_some_and(|index| index.folds_writes) || self.raised & flag::WRITES != 0 {
            self.order_writes();
        }
        if self.raised & flag::NARROW != 0 {
            self.order_domains(graph);
        }
        if self.has_any(flag::SPECIAL) {
            self.count_special_edges(is_rewriting);
        }
        self.count_uses().ok_or(IrError::UnbalancedRegions)?;
        if heeds_loops && !self.outline.loops.is_empty() {
            self.find_loops(is_rewriting);
        }
        if self.has_any(flag::SPECIAL) && !is_rewriting {
            self.check_pinned()?;
            self.mark_phis(graph)?;
        }
        Ok(())
    }

    /// Whether an earlier graph has left far larger buffers than the last one needed.
    pub fn is_oversized(&self) -> bool {
        const ALWAYS_KEPT: usize = 1 << 16;
        self.schedule.order.capacity() > ALWAYS_KEPT.max(16 * self.schedule.order.len())
    }

    #[inline]
    pub fn id(&self, def: Def) -> Id {
        self.schedule.order[def as usize]
    }

    /// The place that defines the value `id`, and which of its results that is.
    pub fn locate(&self, graph: &impl Ir<Id = Id>, id: Id) -> Option<(Place, u32)> {
        self.facts.locate(&self.schedule.order, graph, id)
    }
}

impl Facts {
    /// [`Analysis::locate`], given the id of every [`Def`].
    pub fn locate<I: Ir>(&self, ids: &[I::Id], graph: &I, id: I::Id) -> Option<(Place, u32)> {
        let place_of = |id| {
            let place = *self.places.get(graph.index(id))? & !flag::NO_RESULT;
            ((place as usize) < self.records.len() && ids[place as usize] == id).then_some(place)
        };
        place_of(id).map(|place| self.source(place)).or_else(|| {
            let (node, result) = graph.result_of(id)?;
            Some((place_of(node)?, u32::try_from(result).ok()?))
        })
    }
}

impl<Id> Deref for Analysis<Id> {
    type Target = Facts;

    #[inline]
    fn deref(&self) -> &Facts {
        &self.facts
    }
}

impl<Id> DerefMut for Analysis<Id> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Facts {
        &mut self.facts
    }
}
