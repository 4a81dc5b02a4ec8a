//! Keeps a program's use lists and facts true while rewrites change the graph.

use std::error::Error;

use super::patch::{Replacement, Rewritable};
use crate::node::{Effect, Node};
use crate::pool::Buffers;
use crate::program::{Def, IrError, NO_PLACE, Place, Program};

const NO_USE: u32 = u32::MAX;

type Cause = Box<dyn Error + Send + Sync>;

/// One edge or output, in the list of the uses of its node. Those of removed users are skipped.
#[derive(Clone, Copy)]
struct Use {
    /// `NO_PLACE` for an output.
    user: Place,
    /// The index in `Program::links`, or in `Program::outputs`.
    index: u32,
    next: u32,
}

/// What a method made of one match.
pub(super) struct Draft<I: Rewritable> {
    /// The root first.
    pub covered: Vec<I::Id>,
    pub staged: Vec<I::NewNode>,
    pub results: Vec<I::Id>,
}

pub(crate) struct Tracker<Id> {
    /// Inserted nodes are appended, so only the first `scheduled` places are in program order.
    pub(super) program: Program<Id>,
    pub(super) scheduled: Place,
    /// Whether a node was inserted that overwrites a value which the facts show as intact.
    pub(super) has_new_overwrites: bool,
    /// For each inserted node, the scheduled place that it stands in.
    anchors: Vec<Place>,
    /// For each, whether it is yet to be visited, and so lies after the node that is being visited.
    is_waiting: Vec<bool>,
    /// Empty until the first rewrite of a round.
    first_uses: Vec<u32>,
    uses: Vec<Use>,
    inserted: Vec<Id>,
    users: Vec<Place>,
    user_ids: Vec<Id>,
    values: Vec<(Id, Id)>,
    unused: Vec<Place>,
}

impl<Id: Copy + Eq> Buffers for Tracker<Id> {
    fn new() -> Self {
        Self {
            program: Program::new(),
            scheduled: 0,
            has_new_overwrites: false,
            anchors: Vec::new(),
            is_waiting: Vec::new(),
            first_uses: Vec::new(),
            uses: Vec::new(),
            inserted: Vec::new(),
            users: Vec::new(),
            user_ids: Vec::new(),
            values: Vec::new(),
            unused: Vec::new(),
        }
    }

    fn trim(&mut self) {
        if self.program.is_oversized() {
            *self = Self::new();
        }
    }
}

impl<Id: Copy + Eq + std::fmt::Debug + Send + Sync + 'static> Tracker<Id> {
    /// Analyses the graph afresh, and removes its dead nodes.
    pub(super) fn restart(
        &mut self,
        graph: &mut impl Rewritable<Id = Id>,
    ) -> Result<(), IrError<Id>> {
        self.program.analyse(graph)?;
        self.scheduled = self.program.facts.len() as Place;
        self.has_new_overwrites = false;
        self.anchors.clear();
        self.is_waiting.clear();
        self.first_uses.clear();
        for place in (0..self.scheduled).rev() {
            let facts = &mut self.program.facts[place as usize];
            facts.forget_selection();
            if !facts.is_live && !facts.is_parameter && !facts.is_in_dead_region {
                self.remove(graph, place);
            }
        }
        Ok(())
    }

    fn list_uses(&mut self) {
        self.uses.clear();
        self.first_uses.resize(self.program.facts.len(), NO_USE);
        for place in (0..self.scheduled).rev() {
            if self.program.at(place).is_live {
                self.link_edges(place);
            }
        }
        for index in 0..self.program.outputs.len() {
            self.link(self.program.place(self.program.outputs[index]), NO_PLACE, index as u32);
        }
    }

    /// The IR may keep the node's inputs before whatever the node was before.
    fn remove(&mut self, graph: &mut impl Rewritable<Id = Id>, place: Place) {
        let program = &mut self.program;
        graph.remove(program.id(place));
        let Some(&deadline) = program.deadlines.get(&place) else { return };
        for index in program.at(place).link_range() {
            let input = program.place(program.links[index].def);
            if !program.at(input).is_shareable {
                let known = program.deadlines.entry(input).or_insert(deadline);
                *known = deadline.min(*known);
            }
        }
    }

    #[inline(always)]
    fn link_edges(&mut self, user: Place) {
        for index in self.program.at(user).link_range() {
            self.link(self.program.place(self.program.links[index].def), user, index as u32);
        }
    }

    #[inline]
    fn link(&mut self, value: Place, user: Place, index: u32) {
        let next = std::mem::replace(&mut self.first_uses[value as usize], self.uses.len() as u32);
        self.uses.push(Use { user, index, next });
    }

    /// The scheduled place at which a node stands.
    fn anchor(&self, place: Place) -> Place {
        place.checked_sub(self.scheduled).map_or(place, |inserted| self.anchors[inserted as usize])
    }

    pub(super) fn stop_waiting(&mut self, inserted: Place) {
        self.is_waiting[(inserted - self.scheduled) as usize] = false;
    }

    /// Whether `value` would come to share its storage with a value that is overwritten in place.
    pub(super) fn would_alias<I: Rewritable<Id = Id>>(
        &self,
        graph: &I,
        root: Place,
        value: Id,
    ) -> bool {
        let is_overwritten =
            |place| self.has_new_overwrites || self.program.at(place).is_overwritten;
        self.program
            .locate(graph, value)
            .is_some_and(|(place, _)| is_overwritten(place) || is_overwritten(root))
    }

    /// Replaces `root`. The places from `program.facts.len()` on are then the inserted nodes.
    pub(super) fn apply<I: Rewritable<Id = Id>>(
        &mut self,
        graph: &mut I,
        root: Place,
        draft: &mut Draft<I>,
    ) -> Result<(), Cause> {
        if self.first_uses.is_empty() {
            self.list_uses();
        }
        let first_new = self.program.facts.len() as Place;
        self.inserted.clear();
        let staged =
            self.insert_all(graph, root, draft).and_then(|()| self.replace(graph, root, draft));
        if staged.is_err() {
            self.inserted.iter().rev().for_each(|&id| graph.remove(id));
            return staged;
        }
        self.is_waiting.resize(self.anchors.len(), true);
        self.note_inheritance(graph, first_new, draft);
        self.redirect_uses(graph, root, &draft.results);
        self.unused.push(root);
        self.unused.extend((first_new..self.program.facts.len() as Place).filter(|&place| {
            let facts = self.program.at(place);
            facts.uses == 0 && facts.effect == Effect::Pure
        }));
        self.remove_unused(graph, &draft.covered);
        Ok(())
    }

    fn insert_all<I: Rewritable<Id = Id>>(
        &mut self,
        graph: &mut I,
        root: Place,
        draft: &mut Draft<I>,
    ) -> Result<(), Cause> {
        for node in draft.staged.drain(..) {
            let id = graph.next_id(&[]);
            graph.insert(node, self.program.id(root))?;
            self.inserted.push(id);
            let place = self.program.append(graph, id, root)?;
            self.anchors.push(self.anchor(root));
            self.first_uses.push(NO_USE);
            self.link_edges(place);
            for index in self.program.at(place).link_range() {
                let input = self.program.place(self.program.links[index].def);
                self.check_available(input, root)?;
                self.program.facts[input as usize].uses += 1;
            }
            if graph.node(id).is_some_and(|node| node.class().shape().flags.in_place) {
                self.has_new_overwrites = true;
            }
        }
        Ok(())
    }

    /// The IR may have handed the effects and ordering edges of the covered nodes on.
    fn note_inheritance<I: Rewritable<Id = Id>>(
        &mut self,
        graph: &I,
        first: Place,
        draft: &Draft<I>,
    ) {
        let program = &mut self.program;
        for (facts, &id) in program.facts[first as usize..].iter_mut().zip(&self.inserted) {
            facts.effect = facts.effect.max(graph.effect(id));
        }
        if program.deadlines.is_empty() {
            return;
        }
        let deadline_of = |&id: &Id| program.deadlines.get(&program.locate(graph, id)?.0).copied();
        let Some(deadline) = draft.covered.iter().filter_map(deadline_of).min() else { return };
        for &heir in self.inserted.iter().chain(&draft.results) {
            if let Some((place, _)) = program.locate(graph, heir) {
                let known = program.deadlines.entry(place).or_insert(deadline);
                *known = deadline.min(*known);
            }
        }
    }

    fn check_available(&self, place: Place, root: Place) -> Result<(), Cause> {
        let (facts, id) = (self.program.at(place), self.program.id(place));
        let inserted = place.checked_sub(self.scheduled).map(|index| index as usize);
        let is_later = self.anchor(place) > self.anchor(root)
            || inserted.and_then(|index| self.is_waiting.get(index)) == Some(&true);
        if place == root {
            Err("the replacement uses the node that it replaces".into())
        } else if !(facts.is_live || facts.is_parameter) || is_later {
            Err(format!("the replacement uses {id:?}, which is not defined before the node").into())
        } else {
            Ok(())
        }
    }

    fn replace<I: Rewritable<Id = Id>>(
        &mut self,
        graph: &mut I,
        root: Place,
        draft: &Draft<I>,
    ) -> Result<(), Cause> {
        self.users.clear();
        self.values.clear();
        let mut next = self.first_uses[root as usize];
        while let Some(&entry) = self.uses.get(next as usize) {
            next = entry.next;
            if !self.is_current(entry) {
                continue;
            }
            self.users.extend((entry.user != NO_PLACE).then_some(entry.user));
            let def = self.def_of(entry);
            let (old, (_, result)) = (self.program.id(def), self.program.source(def));
            if self.values.iter().all(|&(known, _)| known != old) {
                let too_few = || {
                    format!(
                        "result {result} is used, but the rule returned {} values",
                        draft.results.len()
                    )
                };
                let &new = draft.results.get(result as usize).ok_or_else(too_few)?;
                let def = self.program.use_value(graph, graph.resolve(new))?;
                self.check_available(self.program.place(def), root)?;
                self.values.push((old, new));
            }
        }
        self.users.sort_unstable();
        self.users.dedup();
        self.user_ids.clear();
        // A user in a region has gone with its owner, unseen.
        self.user_ids.extend(
            self.users
                .iter()
                .map(|&user| self.program.id(user))
                .filter(|&id| graph.node(id).is_some()),
        );
        let Self { inserted, values, user_ids: users, .. } = self;
        graph.replace(&Replacement { covered: &draft.covered, inserted, values, users })
    }

    fn is_current(&self, entry: Use) -> bool {
        entry.user == NO_PLACE || self.program.at(entry.user).is_live
    }

    fn def_of(&self, entry: Use) -> Def {
        match entry.user {
            NO_PLACE => self.program.outputs[entry.index as usize],
            _ => self.program.links[entry.index as usize].def,
        }
    }

    fn redirect_uses(&mut self, graph: &impl Rewritable<Id = Id>, root: Place, results: &[Id]) {
        let mut next = std::mem::replace(&mut self.first_uses[root as usize], NO_USE);
        while let Some(&entry) = self.uses.get(next as usize) {
            let this = std::mem::replace(&mut next, entry.next);
            let (_, result) = self.program.source(self.def_of(entry));
            let new = results.get(result as usize).filter(|_| self.is_current(entry));
            let Some(def) = new.and_then(|&id| self.program.def(graph, graph.resolve(id))) else {
                continue;
            };
            match entry.user {
                NO_PLACE => self.program.outputs[entry.index as usize] = def,
                _ => self.program.links[entry.index as usize].def = def,
            }
            let place = self.program.place(def);
            self.uses[this as usize].next =
                std::mem::replace(&mut self.first_uses[place as usize], this);
            let is_overwritten = self.program.at(root).is_overwritten;
            let facts = &mut self.program.facts[place as usize];
            facts.uses += 1;
            facts.is_overwritten |= is_overwritten;
        }
    }

    /// Removes `unused`, and what that leaves unused: pure nodes, and effects that the rule covered.
    fn remove_unused(&mut self, graph: &mut impl Rewritable<Id = Id>, covered: &[Id]) {
        while let Some(place) = self.unused.pop() {
            self.program.facts[place as usize].is_live = false;
            self.remove(graph, place);
            for index in self.program.at(place).link_range() {
                let input = self.program.place(self.program.links[index].def);
                let id = self.program.id(input);
                let facts = &mut self.program.facts[input as usize];
                facts.uses -= 1;
                if facts.uses == 0
                    && !facts.is_parameter
                    && (facts.effect == Effect::Pure || covered.contains(&id))
                {
                    self.unused.push(input);
                }
            }
        }
    }
}
