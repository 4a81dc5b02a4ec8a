//! The graph as the search for one root sees it.
//!
//! # Contract
//!
//! While a scene is recording, everything that the search's result depends on is a question on its
//! trail. Whoever reads anything else must call [`Scene::stop_recording`] first. A recording scene
//! also hides the nodes that no rule could cover, which changes no result and shortens the trail.

use std::cell::{Cell, RefCell};

use super::inspector::Inspector;
use super::trail::{
    Answer, BINDS, INPUTS, MAX_QUESTIONS, NO, Name, Question, Test, Trail, YES, open,
};
use crate::backend::{Backend, IdOf};
use crate::ir::{Ir, Schedule};
use crate::node::{Node, NodeClass};
use crate::program::{Def, Place, Program};
use crate::rule::{Edge, Rule};
use crate::safety::{Sight, Viewpoint};

/// A value, with the name under which the search reached it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Spot {
    pub def: Def,
    pub name: Option<Name>,
}

impl Spot {
    pub fn unnamed(def: Def) -> Self {
        Self { def, name: None }
    }
}

/// Unlike [`Scene::is_same`], this leaves no trace.
impl PartialEq for Spot {
    fn eq(&self, other: &Self) -> bool {
        self.def == other.def
    }
}

impl Eq for Spot {}

pub(super) struct Scene<'a, 'g, B: Backend + ?Sized> {
    pub inspector: Inspector<'a, 'g, B>,
    pub program: &'a Program<IdOf<B>>,
    pub root: Place,
    pub trail: RefCell<&'a mut Trail>,
    pub is_recording: Cell<bool>,
    /// Whether a match may cover more than its root.
    pub folds: bool,
}

impl<'g, B: Backend + ?Sized + 'g> Scene<'_, 'g, B> {
    pub fn root(&self) -> Spot {
        Spot { def: self.root, name: Some(0) }
    }

    #[inline]
    pub fn stop_recording(&self) {
        self.is_recording.set(false);
    }

    /// The name to ask about `spot` by, if the recording can go on.
    #[inline]
    pub fn name(&self, spot: Spot) -> Option<Name> {
        let has_room = || self.trail.borrow().answers.len() < MAX_QUESTIONS;
        let name = spot.name.filter(|_| self.is_recording.get() && has_room());
        self.is_recording.set(name.is_some());
        name
    }

    /// Must precede a verdict on covering the node at `spot`.
    #[inline]
    pub fn judge(&self, spot: Spot) {
        let sights = &self.inspector.rules.sights;
        if self.name(spot).is_some_and(|name| sights.is_irregular(Sight(self.look(name).value))) {
            self.stop_recording();
        }
    }

    pub fn is_same(&self, first: Spot, second: Spot) -> bool {
        let test = self.name(first).zip(self.name(second)).map(|(a, b)| Test::IsSame(a, b));
        self.test(test, || first == second)
    }

    pub fn fields(&self, rule: &Rule, position: usize, spot: Spot, swapped: bool) -> bool {
        let (index, at) = (rule.index as u32, position as u8);
        let test =
            self.name(spot).map(|node| Test::Fields { rule: index, position: at, node, swapped });
        self.test(test, || {
            self.inspector.fields(rule, position, self.program.id(spot.def), swapped)
        })
    }

    /// What this guard has answered at this root, if it has run: whether it passed, and if it
    /// bound anything, how many guards did before it.
    pub fn recall_guard(
        &self,
        rule: &Rule,
        swaps: u64,
        spots: [Spot; 2],
    ) -> Option<(bool, Option<u32>)> {
        let trail = self.trail.borrow();
        let is_at = |name: Name, spot: Spot| match self.is_recording.get() {
            true => Some(name) == spot.name,
            false => trail.window[usize::from(name)] == spot.def,
        };
        let index = trail.answers.iter().position(|answer| match answer.question {
            Question::Test(Test::Guard { rule: index, swaps: order, root, consumer }) => {
                (index as usize, order) == (rule.index, swaps)
                    && is_at(root, spots[0])
                    && is_at(consumer, spots[1])
            }
            _ => false,
        })?;
        let is_binding = |answer: &&Answer| {
            matches!(answer.question, Question::Test(_)) && answer.value == BINDS
        };
        let value = trail.answers[index].value;
        let before = trail.answers[..index].iter().filter(is_binding).count();
        Some((value != NO, (value == BINDS).then_some(before as u32)))
    }

    pub fn note_guard(&self, rule: &Rule, swaps: u64, spots: &[Spot], consumer: Spot, value: u32) {
        let spots = || spots.iter().copied().chain([consumer]);
        if !spots().all(|spot| self.name(spot).is_some()) {
            return;
        }
        let mut trail = self.trail.borrow_mut();
        let first = trail.guard_names.len();
        trail.guard_names.extend(spots().filter_map(|spot| spot.name).map(u32::from));
        let (root, consumer) = (trail.guard_names[first] as Name, consumer.name.unwrap_or(0));
        let test = Test::Guard { rule: rule.index as u32, swaps, root, consumer };
        trail.note(Question::Test(test), value);
    }

    fn test(&self, test: Option<Test>, ask: impl FnOnce() -> bool) -> bool {
        let Some(question) = test.map(Question::Test) else { return ask() };
        let mut trail = self.trail.borrow_mut();
        trail.find(question).unwrap_or_else(|| trail.note(question, u32::from(ask()))).value == YES
    }

    fn look(&self, name: Name) -> Answer {
        let (trail, program) = (&mut **self.trail.borrow_mut(), self.program);
        if let Some(known) = trail.find(Question::Look(name)) {
            return known;
        }
        let (def, from) = (trail.window[usize::from(name)], Viewpoint::of(program.at(self.root)));
        let sight = program.facts.get(def as usize).map_or(Sight::HIDDEN, |facts| {
            open(&mut trail.window, trail.fresh, &program.links, facts);
            self.inspector.rules.sights.of(facts, def, from)
        });
        trail.note(Question::Look(name), sight.0)
    }

    /// The name of the first input of a node that is not hidden, if its inputs may have names.
    fn reveal(&self, name: Name) -> Option<Option<Name>> {
        if name == 0 {
            return Some(Some(1));
        }
        let answer = self.folds.then(|| self.look(name))?;
        let sight = Some(Sight(answer.value)).filter(|&sight| sight != Sight::HIDDEN)?;
        Some((!self.inspector.rules.sights.is_irregular(sight)).then_some(answer.fresh))
    }
}

pub(super) struct SceneNode<'s, 'a, 'g, B: Backend + ?Sized> {
    scene: &'s Scene<'a, 'g, B>,
    spot: Spot,
    class: &'static NodeClass,
    first_input: Option<Name>,
}

impl<'a, 'g, B: Backend + ?Sized + 'g> Ir for Scene<'a, 'g, B> {
    type Id = Spot;
    type Node<'s>
        = SceneNode<'s, 'a, 'g, B>
    where
        Self: 's;

    fn index(&self, spot: Spot) -> usize {
        self.stop_recording();
        spot.def as usize
    }

    #[inline]
    fn node(&self, spot: Spot) -> Option<Self::Node<'_>> {
        let first_input = self.name(spot).map_or(Some(None), |name| self.reveal(name))?;
        self.program.facts.get(spot.def as usize).filter(|facts| !facts.is_parameter)?;
        let class = self.inspector.graph.node(self.program.id(spot.def))?.class();
        // Such a node has one variant fewer than others of its class.
        let has_twin_inputs =
            || matches!(self.program.links(spot.def), [x, y, ..] if x.def == y.def);
        if first_input.is_some() && class.is_commutative() && has_twin_inputs() {
            self.stop_recording();
        }
        Some(SceneNode { scene: self, spot, class, first_input })
    }

    fn schedule(&self, _: &mut Schedule<Spot>) {}

    fn result_of(&self, spot: Spot) -> Option<(Spot, usize)> {
        let (place, result) = self.program.source(spot.def);
        self.test(self.name(spot).map(Test::IsFurtherResult), || result > 0).then(|| {
            self.stop_recording();
            (Spot::unnamed(place), result as usize)
        })
    }
}

impl<'g, B: Backend + ?Sized + 'g> SceneNode<'_, '_, 'g, B> {
    /// Whether the field is one edge, and so are all before it.
    #[inline]
    fn is_leading(&self, slot: usize) -> bool {
        let fields = self.class.edges().get(..=slot);
        fields.is_some_and(|fields| fields.iter().all(|field| !field.is_list()))
    }

    #[inline]
    fn leading_name(&self, slot: usize) -> Option<Name> {
        let first = self.first_input.filter(|_| slot < INPUTS && self.is_leading(slot))?;
        Some(first + slot as Name)
    }

    fn listed_edge(&self, edge: Edge) -> Option<Spot> {
        let scene = self.scene;
        let def = scene.program.field(self.spot.def, edge.slot, edge.index).first().map(|l| l.def);
        let name = self.first_input.and(self.spot.name);
        let Some(node) = scene.name(Spot { name, ..self.spot }) else {
            return def.map(Spot::unnamed);
        };
        let (question, mut trail) =
            (Question::Test(Test::HasEdge(node, edge)), scene.trail.borrow_mut());
        let answer =
            trail.find(question).unwrap_or_else(|| trail.note(question, def.is_some().into()));
        let def = def?;
        trail.window[usize::from(answer.fresh)] = def;
        Some(Spot { def, name: Some(answer.fresh) })
    }
}

impl<'g, B: Backend + ?Sized + 'g> Node<Spot> for SceneNode<'_, '_, 'g, B> {
    #[inline]
    fn class(&self) -> &'static NodeClass {
        self.class
    }

    #[inline]
    fn edge(&self, slot: usize, index: usize) -> Option<Spot> {
        if index == 0 && slot < INPUTS && self.is_leading(slot) {
            let def = self.scene.program.links(self.spot.def).get(slot)?.def;
            return Some(Spot { def, name: self.first_input.map(|first| first + slot as Name) });
        }
        self.listed_edge(Edge { slot: slot as u32, index: index as u32 })
    }

    /// This asks nothing, so the caller must not depend on the lengths of lists.
    #[inline]
    fn for_each_edge(&self, visit: &mut dyn FnMut(usize, Spot)) {
        for link in self.scene.program.links(self.spot.def) {
            let slot = link.slot as usize;
            visit(slot, Spot { def: link.def, name: self.leading_name(slot) });
        }
    }

    fn has_mirror(&self) -> bool {
        let scene = self.scene;
        let ask = || scene.inspector.has_mirror(scene.program.id(self.spot.def));
        scene.test(scene.name(self.spot).map(Test::HasMirror), ask)
    }
}
