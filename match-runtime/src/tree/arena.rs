//! A numbered tree, as an IR.

use std::error::Error;
use std::fmt;
use std::iter::successors;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::shapes::Shapes;
use super::{TreeId, TreeType, number};
use crate::ir::{Ir, Schedule};
use crate::rewrite::{Replacement, Rewritable};

/// A numbered copy of a value of a `#[matchable_node(tree)]` enum, to lower or rewrite.
///
/// A node runs after all of its children, which run in the order of declaration. One `Rc` or `Arc`
/// in two places is one node. Equal subtrees stay apart, but a repeated name matches them if they
/// are pure.
pub struct Tree<T: TreeType> {
    /// Removed nodes stay, since `shapes` may still compare with their data.
    pub(super) nodes: Vec<T::Flat>,
    /// The program order, as a linked list. `None` for a removed node.
    places: Vec<Option<Neighbours>>,
    first: Option<TreeId>,
    root: TreeId,
    shapes: Mutex<Shapes>,
}

#[derive(Clone, Copy)]
struct Neighbours {
    previous: Option<TreeId>,
    next: Option<TreeId>,
}

impl<T: TreeType> Tree<T> {
    /// Numbers the nodes under `root`, and clones their data.
    pub fn new(root: &T) -> Self {
        let nodes = number::flatten(root);
        let last = nodes.len() - 1;
        let place = |index: usize| {
            let next = (index < last).then_some(TreeId(index + 1));
            Some(Neighbours { previous: index.checked_sub(1).map(TreeId), next })
        };
        let places = (0..=last).map(place).collect();
        Self { nodes, places, first: Some(TreeId(0)), root: TreeId(last), shapes: Mutex::default() }
    }

    /// The node whose value is that of the whole tree.
    pub fn root(&self) -> TreeId {
        self.root
    }

    /// The nodes, in the order in which they run.
    pub fn ids(&self) -> impl Iterator<Item = TreeId> {
        successors(self.first, |&id| self.place(id)?.next)
    }

    /// Whether nothing in the subtree reads or writes, so that a rewrite may drop, repeat or move it.
    pub fn is_pure(&self, id: TreeId) -> bool {
        self.shape(id).is_some()
    }

    fn place(&self, id: TreeId) -> Option<Neighbours> {
        *self.places.get(id.0)?
    }

    fn shape(&self, id: TreeId) -> Option<usize> {
        self.place(id).and_then(|_| self.shapes().of(&self.nodes, id))
    }

    fn shapes(&self) -> MutexGuard<'_, Shapes> {
        self.shapes.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn link(&mut self, previous: Option<TreeId>, next: Option<TreeId>) {
        match previous.and_then(|id| self.places[id.0].as_mut()) {
            Some(place) => place.next = next,
            None => self.first = next,
        }
        if let Some(place) = next.and_then(|id| self.places[id.0].as_mut()) {
            place.previous = previous;
        }
    }
}

impl<T: TreeType> Ir for Tree<T> {
    type Id = TreeId;
    type Node<'a> = &'a T::Flat;

    #[inline]
    fn index(&self, id: TreeId) -> usize {
        id.0
    }

    #[inline]
    fn node(&self, id: TreeId) -> Option<&T::Flat> {
        self.place(id).and(self.nodes.get(id.0))
    }

    fn schedule(&self, schedule: &mut Schedule<TreeId>) {
        schedule.nodes(self.ids());
        schedule.outputs([self.root]);
    }

    fn is_same(&self, a: TreeId, b: TreeId) -> bool {
        a == b || self.shape(a).is_some_and(|own| Some(own) == self.shape(b))
    }
}

impl<T: TreeType> Rewritable for Tree<T> {
    type NewNode = T::Flat;

    fn next_id(&self, staged: &[T::Flat]) -> TreeId {
        TreeId(self.nodes.len() + staged.len())
    }

    fn insert(
        &mut self,
        node: T::Flat,
        before: TreeId,
    ) -> Result<(), Box<dyn Error + Send + Sync>> {
        let mut missing = None;
        T::__links(&node, &mut |child, _| {
            missing = missing.or(self.place(child).is_none().then_some(child))
        });
        let (None, Some(place)) = (missing, self.place(before)) else {
            return Err(format!("the tree has no node {:?}", missing.unwrap_or(before)).into());
        };
        let id = TreeId(self.nodes.len());
        self.nodes.push(node);
        self.places.push(Some(place));
        self.link(place.previous, Some(id));
        self.link(Some(id), Some(before));
        Ok(())
    }

    fn replace(
        &mut self,
        replacement: &Replacement<'_, TreeId>,
    ) -> Result<(), Box<dyn Error + Send + Sync>> {
        self.shapes().forget(replacement.root());
        replacement
            .values()
            .iter()
            .filter(|it| it.0 != replacement.root())
            .for_each(|&(old, _)| self.shapes().forget(old));
        replacement.edges().for_each(|edge| edge.apply(&mut self.nodes[edge.user().0]));
        self.root = replacement.map(self.root);
        Ok(())
    }

    fn remove(&mut self, node: TreeId) {
        if let Some(place) = self.places.get_mut(node.0).and_then(Option::take) {
            self.link(place.previous, place.next);
        }
    }
}

impl<T: TreeType<Flat: fmt::Debug>> fmt::Debug for Tree<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.ids().map(|id| (id, &self.nodes[id.0]))).finish()
    }
}
