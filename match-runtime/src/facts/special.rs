//! Edges that are no ordinary use of an earlier value: a phi's, late ones and ordering edges.
//!
//! A phi's or a late edge *pins* its value, which is then needed as an output is. An ordering edge
//! sets a deadline. It counts as a use only in rewriting, which must keep what it leads to.

use super::{Analysis, Def, Facts, HOLE, IrError, Place, Use, flag};
use crate::ir::Ir;
use crate::node::{Field, NodeClass};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EdgeKind {
    Value,
    /// Also an edge of a phi.
    Late,
    Ordering,
}

impl EdgeKind {
    pub(crate) fn of(class: &NodeClass, field: &Field) -> Self {
        match (class.is_phi() || field.is_late(), field.is_ordering()) {
            (true, _) => Self::Late,
            (_, true) => Self::Ordering,
            _ => Self::Value,
        }
    }
}

impl Facts {
    /// The kind of one of the [`Facts::edges`].
    #[inline]
    pub fn kind(&self, user: Place, index: usize) -> EdgeKind {
        let record = self.at(user);
        if !record.is(flag::SPECIAL) {
            return EdgeKind::Value;
        }
        let (end, fields) =
            (self.lists[record.list as usize], self.lists[record.list as usize + 1]);
        let kinds = [EdgeKind::Value, EdgeKind::Late, EdgeKind::Ordering];
        kinds[self.lists[(end + fields) as usize + index] as usize]
    }

    pub fn edges_of_kind(&self, user: Place, kind: EdgeKind) -> impl Iterator<Item = Def> {
        let edges = self.edges(user).iter().copied().enumerate();
        edges
            .filter(move |&(index, def)| def != HOLE && self.kind(user, index) == kind)
            .map(|it| it.1)
    }

    /// [`Facts::uses_of`], less the ordering edges.
    pub fn value_uses(&self, place: Place) -> impl Iterator<Item = Use> {
        let orders = |it: &Use| {
            it.user.is_some_and(|user| self.kind(user, it.index as usize) == EdgeKind::Ordering)
        };
        self.uses_of(place).filter(move |it| !orders(it))
    }

    /// A node that an ordering edge leads to has a deadline.
    #[inline]
    pub fn count_value_uses(&self, place: Place) -> usize {
        match self.has_any(flag::SPECIAL) && self.deadlines.contains_key(&place) {
            true => self.value_uses(place).count(),
            false => self.at(place).uses as usize,
        }
    }

    /// The uses of a node, less the ordering edges from `users`.
    pub fn uses_apart_from(&self, place: Place, users: [Place; 2]) -> u32 {
        let users = &users[..1 + usize::from(users[0] != users[1])];
        let edges = users.iter().flat_map(|&user| self.edges_of_kind(user, EdgeKind::Ordering));
        self.at(place).uses - edges.filter(|&def| self.place(def) == place).count() as u32
    }

    /// Keeps the node at `user` after those that its ordering edges lead to.
    pub fn set_deadlines_for(&mut self, user: Place, deadline: Place) {
        for index in 0..self.edges(user).len() {
            let is_ordering = |_: &Place| self.kind(user, index) == EdgeKind::Ordering;
            if let Some(first) = self.input(user, index).filter(is_ordering) {
                self.set_deadline(first, deadline);
            }
        }
    }

    /// Counts the special edges of the live nodes. A backward pass cannot tell which those are,
    /// since a cycle through phis is dead unless something outside it uses it.
    pub(super) fn count_special_edges(&mut self, is_rewriting: bool) {
        let is_source = |&place: &Place| !self.at(place).is_unused();
        let mut work: Vec<Place> = (0..self.scheduled).filter(is_source).collect();
        let mut is_live = vec![false; self.scheduled as usize];
        work.iter().for_each(|&place| is_live[place as usize] = true);
        while let Some(user) = work.pop() {
            if self.at(user).is(flag::PARAMETER) {
                continue;
            }
            self.set_deadlines_for(user, user);
            for index in 0..self.edges(user).len() {
                let (Some(input), kind) = (self.input(user, index), self.kind(user, index)) else {
                    continue;
                };
                if kind == EdgeKind::Ordering && !is_rewriting {
                    continue;
                }
                if kind != EdgeKind::Value {
                    self.pin(self.edges(user)[index]);
                }
                if !std::mem::replace(&mut is_live[input as usize], true) {
                    work.push(input);
                }
            }
        }
    }
}

impl<Id: Copy + Eq> Analysis<Id> {
    /// The value that a special edge means, or its node if that has no result.
    pub fn use_special(&mut self, graph: &impl Ir<Id = Id>, id: Id) -> Result<Def, IrError<Id>> {
        match self.find(graph, id)? {
            place if self.at(place).is(flag::NO_RESULT) => Ok(place),
            _ => self.use_value(graph, id),
        }
    }
}
