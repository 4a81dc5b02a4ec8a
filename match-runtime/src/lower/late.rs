//! Hands the backend what an ordinary match does not: the moves of phis, and late values.

use super::emit::Emitter;
use super::error::{LowerError, Lowered};
use crate::backend::{Backend, IdOf};
use crate::facts::{EdgeKind, IrError, Place, flag};

impl<'g, B: Backend + ?Sized + 'g> Emitter<'_, 'g, B> {
    /// The backend is asked once: at the phi's place, or before if a move needs it.
    pub(super) fn phi_value(&mut self, phi: Place) -> Lowered<B, B::Value> {
        let (value, id) = (&mut self.call.values[phi as usize], self.facts.id(phi));
        if value.is_none() {
            *value = self.backend.phi_value(self.graph, id);
        }
        value.clone().ok_or_else(|| missing(id, "phi_value"))
    }

    #[inline(never)]
    pub(super) fn phi_moves(&mut self, index: usize) -> Lowered<B, ()> {
        let (edge, mut moves) = (&self.facts.phi_edges[index], Vec::new());
        for &(phi, def) in &edge.moves {
            if !B::HAS_PHI_MOVES {
                return Err(missing(self.facts.id(phi), "phi_moves"));
            }
            let incoming = self.call.value(def).ok_or(IrError::NotScheduled(self.facts.id(def)))?;
            moves.push((self.phi_value(phi)?, incoming));
        }
        self.backend.phi_moves(self.graph, edge.from, edge.to, &moves).map_err(LowerError::Backend)
    }

    /// Takes note that the node or parameter at `place` has been emitted, or has got its values.
    #[cold]
    pub(super) fn note_emitted(&mut self, place: Place) -> Lowered<B, ()> {
        let has_late = |it: &Place| self.facts.edges_of_kind(*it, EdgeKind::Late).next().is_some();
        let is_user =
            |it: &Place| self.facts.at(*it).flags & (flag::SPECIAL | flag::PHI) == flag::SPECIAL;
        let own = Some(place).filter(is_user).filter(has_late).map(|user| (user, 0));
        for (user, ready) in self.waiting.remove(&place).into_iter().flatten().chain(own) {
            self.deliver_late(user, ready)?;
        }
        Ok(())
    }

    /// The edges of `user` before `ready` are known to have their values.
    fn deliver_late(&mut self, user: Place, ready: usize) -> Lowered<B, ()> {
        let (facts, id) = (self.facts, self.facts.id(user));
        if !B::HAS_LATE_VALUES {
            return Err(missing(id, "late_values"));
        }
        for (index, &def) in facts.edges(user).iter().enumerate().skip(ready) {
            let is_absent = self.call.values.get(def as usize).is_some_and(Option::is_none);
            if is_absent && facts.kind(user, index) == EdgeKind::Late {
                self.waiting.entry(facts.place(def)).or_default().push((user, index));
                return Ok(());
            }
        }
        self.gather(facts.edges_of_kind(user, EdgeKind::Late))?;
        self.backend.late_values(self.graph, id, &self.arguments).map_err(LowerError::Backend)
    }

    /// A late value never comes if it lies in a region that was dropped.
    pub(super) fn check_delivered(&self) -> Lowered<B, ()> {
        let lost: Option<IdOf<B>> = self.waiting.keys().min().map(|&place| self.facts.id(place));
        lost.map_or(Ok(()), |id| Err(IrError::NotScheduled(id).into()))
    }
}

fn missing<Id, E>(node: Id, method: &'static str) -> LowerError<Id, E> {
    LowerError::MissingMethod { node, method }
}
