//! Applies one replacement to the graph, and keeps the facts true.

use std::error::Error;

use super::delivery::Delivery;
use super::order::Order;
use super::patch::Stage;
use super::rewritable::{Change, Replacement, Rewritable};
use crate::facts::{Analysis, Def, EdgeKind, Facts, Place, Use, flag};
use crate::node::Node;

type Cause = Box<dyn Error + Send + Sync>;

/// The buffers of a rewrite, which a rule set keeps for the next.
#[derive(Debug)]
pub(super) struct Edit<Id> {
    /// The nodes that the match covers, the root first.
    pub covered: Vec<Place>,
    pub delivery: Delivery,
    /// What the method returned.
    pub results: Vec<Id>,
    /// The nodes that were inserted, in program order.
    pub inserted: Vec<Place>,
    /// The nodes that used the root.
    pub users: Vec<Place>,
    /// The nodes that lost a use or were removed.
    pub freed: Vec<Place>,
    uses: Vec<(Def, Use)>,
    /// The new value of each use.
    pub targets: Vec<Def>,
    /// The ids of the covered nodes, the inserted ones and the users.
    ids: Vec<Id>,
    values: Vec<(Id, Id)>,
    changes: Vec<Change<Id>>,
    outputs: Vec<(usize, Id)>,
    unused: Vec<Place>,
}

impl<Id> Default for Edit<Id> {
    fn default() -> Self {
        Self {
            covered: Vec::new(),
            delivery: Delivery::default(),
            results: Vec::new(),
            inserted: Vec::new(),
            users: Vec::new(),
            freed: Vec::new(),
            uses: Vec::new(),
            targets: Vec::new(),
            ids: Vec::new(),
            values: Vec::new(),
            changes: Vec::new(),
            outputs: Vec::new(),
            unused: Vec::new(),
        }
    }
}

pub(super) struct Editor<'a, I: Rewritable> {
    pub graph: &'a mut I,
    pub facts: &'a mut Analysis<I::Id>,
    pub order: &'a mut Order,
    pub edit: &'a mut Edit<I::Id>,
}

impl<I: Rewritable> Editor<'_, I> {
    /// Removes the nodes that the analysis has found dead.
    pub fn remove_dead(&mut self) {
        for place in (0..self.facts.scheduled).rev() {
            if !self.facts.at(place).is(flag::LIVE | flag::PARAMETER | flag::IN_DEAD_REGION) {
                self.remove(place);
            }
        }
    }

    /// Inserts the staged nodes, and replaces the root with the results. If that fails, the graph is
    /// as it was and the facts are spoilt.
    ///
    /// Returns false, and changes nothing, if a new node may overwrite one that the patch shares.
    pub fn apply(&mut self, stage: &mut Stage<I::NewNode, I::Id>) -> Result<bool, Cause> {
        let root = self.edit.covered[0];
        let next = self.edit.delivery.place.unwrap_or(root);
        self.facts.list_uses();
        self.edit.inserted.clear();
        self.edit.ids.clear();
        self.edit.ids.extend(self.edit.covered.iter().map(|&place| self.facts.id(place)));
        let inserted = stage.nodes.drain(..).try_for_each(|node| self.insert(node, next));
        let new = self.edit.covered.len()..self.edit.ids.len();
        let applied = inserted.and_then(|()| {
            if stage.has_shared && self.edit.ids[new.clone()].iter().any(|&id| self.overwrites(id))
            {
                return Ok(false);
            }
            new.clone().try_for_each(|index| self.append(self.edit.ids[index], next))?;
            self.replace(root).map(|()| true)
        });
        if !matches!(applied, Ok(true)) {
            self.edit.ids[new].iter().rev().for_each(|&id| self.graph.remove(id));
            return applied;
        }
        for (&(_, found), &def) in self.edit.uses.iter().zip(&self.edit.targets) {
            self.facts.redirect(found, def);
        }
        self.inherit(root);
        self.remove_unused(root);
        Ok(true)
    }

    fn insert(&mut self, node: I::NewNode, root: Place) -> Result<(), Cause> {
        let id = self.graph.next_id(&[]);
        self.graph.insert(node, self.facts.id(root))?;
        self.edit.ids.push(id);
        Ok(())
    }

    fn overwrites(&self, id: I::Id) -> bool {
        self.graph.node(id).is_some_and(|node| node.class().shape().flags.in_place)
    }

    fn append(&mut self, id: I::Id, root: Place) -> Result<(), Cause> {
        let place = self.facts.append(self.graph, id, root)?;
        self.order.insert(self.facts, place, root);
        self.facts.inputs(place).try_for_each(|input| self.check_available(input, root))?;
        if self.facts.at(place).is(flag::SPECIAL) {
            self.check_special(place, root)?;
        }
        self.facts.add_uses_by(place);
        self.edit.inserted.push(place);
        Ok(())
    }

    /// A late edge may lead forwards, but like any other not to the node that goes.
    #[cold]
    fn check_special(&mut self, place: Place, root: Place) -> Result<(), Cause> {
        for first in self.facts.edges_of_kind(place, EdgeKind::Ordering) {
            self.check_available(first, root)?;
        }
        let is_gone = |&def: &Def| {
            let node = self.facts.place(def);
            node == root || !self.facts.at(node).is(flag::LIVE | flag::PARAMETER)
        };
        let gone = self.facts.edges_of_kind(place, EdgeKind::Late).find(is_gone);
        gone.map_or(Ok(()), |def| self.check_available(def, root))?;
        self.facts.set_deadlines_for(place, self.order.anchor(root));
        Ok(())
    }

    fn check_available(&self, def: Def, root: Place) -> Result<(), Cause> {
        let place = self.facts.place(def);
        let is_later = self.order.position(place) >= self.order.position(root);
        if place == self.edit.covered[0] || self.edit.delivery.doomed.contains(&place) {
            Err("the replacement uses the node that it replaces".into())
        } else if !self.facts.at(place).is(flag::LIVE | flag::PARAMETER) || is_later {
            let id = self.facts.id(place);
            Err(format!("the replacement uses {id:?}, which is not defined before the node").into())
        } else {
            Ok(())
        }
    }

    fn replace(&mut self, root: Place) -> Result<(), Cause> {
        let (facts, edit) = (&*self.facts, &mut *self.edit);
        edit.uses.clear();
        edit.uses.extend(facts.uses_of(root).map(|found| (facts.used_by(found), found)));
        if facts.at(root).is(flag::SEVERAL_RESULTS) {
            edit.uses.sort_by_key(|&(def, _)| def);
        }
        if !edit.delivery.others.is_empty() {
            edit.delivery.list_uses(facts, &mut edit.uses);
        }
        edit.users.clear();
        edit.users.extend(edit.uses.iter().filter_map(|(_, found)| found.user));
        edit.users.sort_unstable();
        edit.users.dedup();
        edit.values.clear();
        edit.targets.clear();
        for index in 0..edit.uses.len() {
            let old = self.edit.uses[index].0;
            let target = match self.edit.targets.last() {
                Some(&target) if self.edit.uses[index - 1].0 == old => target,
                _ => self.replacement_of(old, root)?,
            };
            self.edit.targets.push(target);
        }
        self.list_changes();
        let Edit { ids, users, covered, inserted, values, changes, outputs, .. } = &mut *self.edit;
        // A user in a region has gone with its owner, unseen.
        let is_there = |&id: &I::Id| !self.facts.has_regions() || self.graph.node(id).is_some();
        ids.extend(users.iter().map(|&user| self.facts.id(user)).filter(is_there));
        let (covered, rest) = ids.split_at(covered.len());
        let (inserted, users) = rest.split_at(inserted.len());
        self.graph.replace(&Replacement {
            covered,
            inserted,
            values,
            users,
            edges: changes,
            outputs,
        })
    }

    /// Puts the uses and their targets in the IR's terms.
    fn list_changes(&mut self) {
        let (facts, Edit { uses, targets, changes, outputs, .. }) = (&*self.facts, &mut *self.edit);
        changes.clear();
        outputs.clear();
        let mut last = None;
        for (&(_, Use { user, mut index }), &target) in uses.iter().zip(&*targets) {
            let value = facts.id(target);
            let Some(place) = user else {
                let own = (index as usize).checked_sub(facts.schedule.own_outputs);
                outputs.extend(own.map(|index| (index, value)));
                continue;
            };
            let (user, mut slot) = (facts.id(place), 0);
            while let Some(later) = index.checked_sub(facts.field(place, slot, 0).len() as u32) {
                (index, slot) = (later, slot + 1);
            }
            let is_first = last.replace((place, slot)) != Some((place, slot));
            if !facts.has_regions() || self.graph.node(user).is_some() {
                changes.push(Change { user, slot, index, value, is_first });
            }
        }
    }

    fn replacement_of(&mut self, old: Def, root: Place) -> Result<Def, Cause> {
        let (result, returned) = (self.facts.source(old).1, self.edit.results.len());
        let too_few =
            || format!("result {result} is used, but the rule returned {returned} values");
        let index = self.edit.delivery.index_of(self.facts, old);
        let &new = index.and_then(|index| self.edit.results.get(index)).ok_or_else(too_few)?;
        // A memory token may be a node without a result.
        let needs_no_value = |facts: &Facts, &(def, Use { user, index }): &(Def, Use)| {
            def != old || user.is_some_and(|it| facts.kind(it, index as usize) != EdgeKind::Value)
        };
        let def = match self.facts.use_value(self.graph, new) {
            Err(_) if self.edit.uses.iter().all(|it| needs_no_value(self.facts, it)) => {
                self.facts.use_special(self.graph, new)?
            }
            def => def?,
        };
        self.check_available(def, self.edit.delivery.place.unwrap_or(root))?;
        self.edit.values.push((self.facts.id(old), new));
        Ok(def)
    }

    /// The IR may have handed the effects and ordering edges of the covered nodes on.
    fn inherit(&mut self, root: Place) {
        for &place in &self.edit.inserted {
            let effect = flag::of_effect(self.graph.effect(self.facts.id(place)));
            self.facts.at_mut(place).flags |= effect;
            self.facts.has_overwrites |= self.facts.at(place).is(flag::IN_PLACE);
            self.order.update(self.facts, place);
        }
        if self.facts.has_overwrites {
            self.spread_overwrites(root);
        }
        if self.facts.deadlines.is_empty() {
            return;
        }
        let deadlines = self.edit.covered.iter().filter_map(|it| self.facts.deadlines.get(it));
        let Some(&deadline) = deadlines.min() else { return };
        for &heir in self.edit.inserted.iter().chain(&self.edit.targets) {
            let place = self.facts.place(heir);
            self.facts.set_deadline(place, deadline);
        }
    }

    /// Marks what the new nodes overwrite or take over, and makes reads of all its users.
    #[cold]
    fn spread_overwrites(&mut self, root: Place) {
        let (facts, graph, mut marked) = (&mut *self.facts, &*self.graph, Vec::new());
        if facts.at(root).is(flag::OVERWRITTEN) {
            marked.extend(self.edit.targets.iter().map(|&def| facts.place(def)));
            marked.dedup();
            marked.iter().for_each(|&place| facts.at_mut(place).flags |= flag::OVERWRITTEN);
        }
        let mut users = self.edit.inserted.clone();
        users.iter().for_each(|&new| facts.mark_inputs(graph, new, |input| marked.push(input)));
        loop {
            for user in users.drain(..) {
                let was_overwritten = facts.at(user).is(flag::OVERWRITTEN);
                facts.raise_if_user(graph, user);
                self.order.update(facts, user);
                marked.extend(
                    (facts.at(user).is(flag::OVERWRITTEN) && !was_overwritten).then_some(user),
                );
            }
            let Some(place) = marked.pop() else { return };
            facts.mark_inputs(graph, place, |input| marked.push(input));
            users.extend(facts.uses_of(place).filter_map(|found| found.user));
        }
    }

    /// Removes the root, and what that leaves unused: pure nodes, and effects that the rule covered.
    fn remove_unused(&mut self, root: Place) {
        let Edit { unused, inserted, freed, delivery, uses, .. } = &mut *self.edit;
        if !delivery.others.is_empty() {
            delivery.release(self.facts, uses, unused);
        }
        let is_unused = |&place: &Place| self.facts.at(place).is_unused();
        unused.extend([root].into_iter().chain(inserted.iter().copied().filter(is_unused)));
        freed.clear();
        while let Some(place) = self.edit.unused.pop() {
            self.facts.at_mut(place).flags &= !flag::LIVE;
            self.order.update(self.facts, place);
            self.remove(place);
            self.edit.freed.push(place);
            for index in 0..self.facts.edges(place).len() {
                let Some(input) = self.facts.input(place, index) else { continue };
                let record = self.facts.at_mut(input);
                record.uses -= 1;
                let is_covered = || record.uses == 0 && self.edit.covered.contains(&input);
                match record.is(flag::LIVE) && (record.is_unused() || is_covered()) {
                    true => self.edit.unused.push(input),
                    false => self.edit.freed.push(input),
                }
            }
        }
    }

    /// The IR may keep the node's inputs before whatever the node was before.
    fn remove(&mut self, place: Place) {
        self.graph.remove(self.facts.id(place));
        let is_confined = self.facts.at(place).is(flag::CONFINED);
        let deadline = is_confined.then(|| self.facts.deadlines.get(&place).copied()).flatten();
        let Some(deadline) = deadline else { return };
        for index in 0..self.facts.edges(place).len() {
            let input = self.facts.input(place, index);
            if let Some(input) = input.filter(|&input| !self.facts.at(input).is(flag::SHAREABLE)) {
                self.facts.set_deadline(input, deadline);
            }
        }
    }
}
