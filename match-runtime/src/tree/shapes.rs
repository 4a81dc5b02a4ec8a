//! Gives equal pure subtrees equal numbers, on demand.
//!
//! A node's shape is known only while those of all its children are. So each is worked out once,
//! and a replacement forgets just the known shapes above it.

use std::hash::{BuildHasher, RandomState};
use std::mem::take;

use rustc_hash::FxHashMap;

use super::TreeId;
use crate::node::{DataKey, Effect, Node, holes};

/// The number of a pure subtree, or `None` for one with an effect.
type Shape = Option<usize>;

#[derive(Default)]
pub(super) struct Shapes {
    known: Vec<Option<Shape>>,
    /// For each node, the parents whose shapes were worked out from its own.
    parents: Vec<Vec<TreeId>>,
    /// For each signature, a node with each kind of data, and its number.
    seen: FxHashMap<Signature, Vec<(TreeId, usize)>>,
    hasher: RandomState,
    count: usize,
}

#[derive(PartialEq, Eq, Hash)]
struct Signature {
    data_hash: u64,
    /// Slots, each with the number of a child.
    children: Vec<(usize, usize)>,
    /// Slots, each with the position of a hole.
    holes: Vec<(usize, u32)>,
}

impl Shapes {
    pub fn of(&mut self, nodes: &[impl Node<TreeId>], root: TreeId) -> Shape {
        self.known.resize(nodes.len(), None);
        self.parents.resize_with(nodes.len(), Vec::new);
        let mut pending = Vec::new();
        loop {
            if let Some(shape) = self.known[root.0] {
                return shape;
            }
            let id = pending.pop().unwrap_or(root);
            if self.known[id.0].is_some() {
                continue;
            }
            let length = pending.len();
            pending.push(id);
            nodes[id.0].for_each_edge(&mut |_, child| {
                pending.extend(self.known[child.0].is_none().then_some(child));
            });
            if pending.len() == length + 1 {
                pending.pop();
                self.known[id.0] = Some(self.work_out(nodes, id));
            }
        }
    }

    /// Forgets the shapes of the node and of all that hold it.
    pub fn forget(&mut self, id: TreeId) {
        let mut pending = Vec::from_iter((id.0 < self.known.len()).then_some(id));
        while let Some(id) = pending.pop() {
            self.known[id.0] = None;
            pending.extend(take(&mut self.parents[id.0]));
        }
    }

    fn work_out(&mut self, nodes: &[impl Node<TreeId>], id: TreeId) -> Shape {
        let node = &nodes[id.0];
        let (mut is_pure, mut children) = (node.class().effect() == Effect::Pure, Vec::new());
        node.for_each_edge(&mut |slot, child| {
            self.parents[child.0].push(id);
            match self.known[child.0].flatten() {
                Some(number) => children.push((slot, number)),
                None => is_pure = false,
            }
        });
        is_pure.then(|| self.number(nodes, id, children))
    }

    fn number(
        &mut self,
        nodes: &[impl Node<TreeId>],
        id: TreeId,
        children: Vec<(usize, usize)>,
    ) -> usize {
        self.count += 1;
        let node = &nodes[id.0];
        let Some(key) = DataKey::of(node) else { return self.count };
        let mut signature =
            Signature { data_hash: self.hasher.hash_one(&key), children, holes: Vec::new() };
        for (slot, _) in
            node.class().edges().iter().enumerate().filter(|(_, field)| field.has_holes())
        {
            let positions = holes(node, slot);
            signature.holes.extend(positions.iter().map(|&position| (slot, position)));
        }
        let seen = self.seen.entry(signature).or_default();
        let equal =
            seen.iter().find(|(other, _)| DataKey::of(&nodes[other.0]).as_ref() == Some(&key));
        equal.map(|&(_, number)| number).unwrap_or_else(|| {
            seen.push((id, self.count));
            self.count
        })
    }
}
