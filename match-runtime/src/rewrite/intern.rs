//! Finds a node that equals a new one, and is available where that would stand.
//!
//! A node is available if it is pure, is not overwritten, and stands earlier in the same block and
//! region; the schedule does not say which other blocks come first on every path.
//!
//! Nothing is hashed until a node of its class and with as many edges is asked for. So a rule set
//! that interns nothing pays nothing, and a huge node is not hashed again for each edge that changes.

use std::collections::VecDeque;
use std::hash::{Hash, Hasher};

use rustc_hash::FxHashMap;

use super::order::Order;
use crate::facts::{Analysis, Facts, Place, flag};
use crate::ir::{Ir, Mark};
use crate::node::{DataKey, Effect, Node, NodeClass, holes};

/// All that makes two nodes interchangeable.
#[derive(PartialEq, Eq)]
pub(super) struct Key<Id> {
    scope: u32,
    data: DataKey,
    /// Each with its slot, and with its index, since an id need not be `Hash`.
    edges: Vec<(usize, usize, Id)>,
    /// Each slot with the position of a hole.
    holes: Vec<(usize, u32)>,
}

impl<Id> Hash for Key<Id> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.scope, &self.data, &self.holes).hash(state);
        self.edges.iter().for_each(|&(slot, index, _)| (slot, index).hash(state));
    }
}

impl<Id: Copy> Key<Id> {
    /// `None` if the node equals no other.
    fn new(node: &impl Node<Id>, scope: u32, edge: impl Fn(Id) -> (usize, Id)) -> Option<Self> {
        let class = node.class();
        if class.effect() != Effect::Pure || class.is_phi() {
            return None;
        }
        let (data, mut edges) = (DataKey::of(node)?, Vec::new());
        node.for_each_edge(&mut |slot, id| {
            let (index, id) = edge(id);
            edges.push((slot, index, id));
        });
        if let ([first, second, ..], true) = (&mut edges[..], class.is_commutative()) {
            if first.1 > second.1 {
                (*first, *second) = ((0, second.1, second.2), (1, first.1, first.2));
            }
        }
        let slots = 0..class.edges().len();
        let holes = slots.flat_map(|slot| holes(node, slot).into_iter().map(move |at| (slot, at)));
        Some(Self { scope, data, edges, holes: holes.collect() })
    }
}

/// The graph, and the root before which a new node would stand.
pub(super) struct Here<'a, I: Ir> {
    pub graph: &'a I,
    pub facts: &'a Analysis<I::Id>,
    pub order: &'a Order,
    pub root: Place,
}

pub(super) struct Interner<Id> {
    /// The places from which a number stands for one block of one region.
    scopes: Vec<(Place, u32)>,
    /// By place: 0 until the node is met, then odd while it waits and even while it is in the table.
    versions: Vec<u32>,
    /// The first scheduled place that has not been met.
    unmet: Place,
    /// The nodes that were met or changed since the last question.
    unsorted: Vec<Place>,
    /// By class and number of edges.
    waiting: FxHashMap<(&'static NodeClass, usize), Vec<Place>>,
    /// Equal nodes in program order, each with the version that had this key.
    table: FxHashMap<Key<Id>, VecDeque<(Place, u32)>>,
}

impl<Id: Copy + Eq> Interner<Id> {
    pub fn new() -> Self {
        let (scopes, versions, unmet, unsorted, waiting, table) = Default::default();
        Self { scopes, versions, unmet, unsorted, waiting, table }
    }

    /// Takes note that edges of these nodes have changed.
    #[inline]
    pub fn forget(&mut self, places: &[Place]) {
        for &place in places {
            let version = self.versions.get_mut(place as usize);
            if let Some(version) = version.filter(|it| **it > 0 && **it % 2 == 0) {
                *version += 1;
                self.unsorted.push(place);
            }
        }
    }

    /// The key of a new node. Its edges may be staged, so the IR cannot resolve them.
    pub fn key(&mut self, here: &Here<impl Ir<Id = Id>>, node: &impl Node<Id>) -> Option<Key<Id>> {
        if self.scopes.is_empty() {
            self.scopes = scopes(here.facts);
        }
        Key::new(node, self.scope(here.order, here.root), |id| (here.graph.index(id), id))
    }

    pub fn find(
        &mut self,
        here: &Here<impl Ir<Id = Id>>,
        class: &'static NodeClass,
        key: &Key<Id>,
    ) -> Option<Id> {
        let Here { facts, order, root, .. } = *here;
        self.meet(here);
        let waiting = self.waiting.remove(&(class, key.edges.len()));
        waiting.into_iter().flatten().for_each(|place| _ = self.enter(here, place));
        let equals = self.table.get_mut(key)?;
        loop {
            let &(place, version) = equals.front()?;
            if self.versions[place as usize] == version && may_share(facts, place) {
                return (order.position(place) < order.position(root)).then(|| facts.id(place));
            }
            equals.pop_front();
        }
    }

    /// Sorts the nodes that may stand before the root by what would have to be asked for.
    fn meet(&mut self, &Here { graph, facts, order, root }: &Here<impl Ir<Id = Id>>) {
        let inserted = facts.scheduled.max(self.versions.len() as Place);
        self.versions.resize(facts.records.len(), 0);
        let scheduled = self.unmet..order.anchor(root) + 1;
        self.unmet = self.unmet.max(scheduled.end);
        let new = scheduled.chain(inserted..facts.records.len() as Place);
        for place in new.chain(self.unsorted.drain(..)).filter(|&place| may_share(facts, place)) {
            let Some(node) = graph.node(facts.id(place)) else { continue };
            let mut edges = 0;
            node.for_each_edge(&mut |_, _| edges += 1);
            self.versions[place as usize] |= 1;
            self.waiting.entry((node.class(), edges)).or_default().push(place);
        }
    }

    fn enter(&mut self, here: &Here<impl Ir<Id = Id>>, place: Place) -> Option<()> {
        let Here { graph, facts, order, .. } = *here;
        let node = may_share(facts, place).then(|| graph.node(facts.id(place)))??;
        let edge = |id| (graph.index(graph.resolve(id)), graph.resolve(id));
        let key = Key::new(&node, self.scope(order, place), edge)?;
        self.versions[place as usize] += 1;
        let equals = self.table.entry(key).or_default();
        let at = equals.partition_point(|&(it, _)| order.position(it) < order.position(place));
        equals.insert(at, (place, self.versions[place as usize]));
        Some(())
    }

    fn scope(&self, order: &Order, place: Place) -> u32 {
        let anchor = order.anchor(place);
        self.scopes[self.scopes.partition_point(|&(start, _)| start <= anchor) - 1].1
    }
}

/// Once this is false of a node, it stays so.
fn may_share(facts: &Facts, place: Place) -> bool {
    facts.at(place).is_live_node() && !facts.at(place).is(flag::EFFECT | flag::OVERWRITTEN)
}

fn scopes(facts: &Facts) -> Vec<(Place, u32)> {
    let (mut scopes, mut outer, mut scope) = (vec![(0, 0)], Vec::new(), 0);
    for (number, &(at, mark)) in (1..).zip(&facts.outline.marks) {
        scope = match mark {
            Mark::Block(_) => number,
            Mark::BeginRegion(_) => {
                outer.push(scope);
                number
            }
            Mark::EndRegion(..) => outer.pop().unwrap_or(number),
            _ => continue,
        };
        scopes.push((at as Place, scope));
    }
    scopes
}
