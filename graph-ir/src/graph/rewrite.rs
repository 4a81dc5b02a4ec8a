//! The graph as rewriting changes it.

use std::collections::BTreeSet;
use std::error::Error;

use match_runtime::reflect::BoxedNode;
use match_runtime::{Effect, Replacement, Rewritable};

use super::{Graph, GraphNode, regions_in};
use crate::{GraphError, NodeId};

/// A node that a rewrite has staged. `Patch::add` makes one from any [`GraphNode`].
///
/// It may name the regions of the node that is being replaced, and then takes them over.
#[derive(Debug)]
pub struct NewNode {
    node: BoxedNode,
    ids: usize,
}

impl<T: GraphNode> From<T> for NewNode {
    fn from(node: T) -> Self {
        Self { ids: Graph::ids_needed(&node), node: Box::new(node) }
    }
}

type Refusal = Box<dyn Error + Send + Sync>;

impl Rewritable for Graph {
    type NewNode = NewNode;

    #[inline]
    fn next_id(&self, staged: &[NewNode]) -> NodeId {
        NodeId::from_index(self.id_bound() + staged.iter().map(|node| node.ids).sum::<usize>())
    }

    fn insert(&mut self, NewNode { node, .. }: NewNode, root: NodeId) -> Result<(), Refusal> {
        let place = self.place_before(root)?;
        self.replacing = Some(root);
        let id = self.insert_at(place, node, Some(root))?;
        let foreign = |&input: &NodeId| self.require_same_region(input, root).is_err();
        if let Some(input) = self.has_regions().then(|| self.inputs(id).find(foreign)).flatten() {
            Rewritable::remove(self, id);
            return Err(GraphError::DifferentRegions(input, root).into());
        }
        self.inherit_effect(root, id);
        Ok(())
    }

    fn replace(&mut self, replacement: &Replacement<'_, NodeId>) -> Result<(), Refusal> {
        self.check_replacement(replacement)?;
        self.replacing = None;
        for &covered in replacement.covered() {
            replacement.inserted().iter().for_each(|&id| self.inherit_effect(covered, id));
        }
        if !self.successors.is_empty() {
            self.inherit_orderings(replacement);
        }
        for &(old, new) in replacement.values() {
            self.redirect_all_uses(old, new);
            if let Some(label) = self.labels.remove(&old) {
                self.labels.entry(new).or_insert(label);
            }
        }
        Ok(())
    }

    fn remove(&mut self, node: NodeId) {
        if let Some(root) = self.replacing {
            self.take_back_regions(root);
        }
        // A node in a region has gone with its owner.
        self.force_remove(node).ok();
    }
}

impl Graph {
    fn check_replacement(&self, replacement: &Replacement<'_, NodeId>) -> Result<(), GraphError> {
        let (root, inserted) = (replacement.root(), replacement.inserted());
        for &(old, new) in replacement.values() {
            self.require_value(new)?;
            self.require_same_region(old, new)?;
            let types = self.type_of(old).zip(self.type_of(new));
            if let Some((expected, found)) = types.filter(|(old, new)| old != new) {
                return Err(GraphError::WrongType { expected, found });
            }
        }
        let ends_block = |&id: &NodeId| self.class(id).is_some_and(|class| class.is_terminator());
        let expected = ends_block(&root).then(|| inserted.len().wrapping_sub(1));
        let is_in_place = inserted.iter().position(ends_block) == expected;
        if is_in_place { Ok(()) } else { Err(GraphError::WrongTerminator) }
    }

    /// Undoes what a refused replacement took of the regions of `root`.
    fn take_back_regions(&mut self, root: NodeId) {
        let regions: Vec<_> = self.reflect(root).into_iter().flat_map(regions_in).collect();
        for (_, region) in regions {
            self.region_data_mut(region).into_iter().for_each(|data| data.owner = Some(root));
        }
    }

    /// What replaces a volatile load is volatile, unless it is pure.
    fn inherit_effect(&mut self, old: NodeId, new: NodeId) {
        if let Some(effect) = self.raised_effect(old).filter(|_| self.effect(new) != Effect::Pure) {
            self.raise_effect(new, effect).ok();
        }
    }

    /// The new nodes come after whatever a covered node came after, and likewise before. Removing
    /// the root then puts an old value that replaces it before the root's successors.
    fn inherit_orderings(&mut self, replacement: &Replacement<'_, NodeId>) {
        let (covered, inserted) = (replacement.covered(), replacement.inserted());
        let firsts = BTreeSet::from_iter(covered.iter().flat_map(|&id| self.ordered_before(id)));
        let seconds = covered.iter().flat_map(|&id| self.seconds_past(id, replacement.root()));
        for second in BTreeSet::from_iter(seconds) {
            inserted.iter().for_each(|&new| self.add_ordering(new, second));
        }
        // An old value may be earlier than the firsts, so its new users wait in its place.
        let is_old = |id| self.producer(id).is_none_or(|node| !inserted.contains(&node));
        let handed_on =
            replacement.values().iter().filter(|&&(_, new)| !firsts.is_empty() && is_old(new));
        let users = handed_on.flat_map(|&(old, _)| self.users(old));
        for waiting in Vec::from_iter(users.chain(inserted.iter().copied())) {
            firsts.iter().for_each(|&first| self.add_ordering(first, waiting));
        }
    }

    /// The ends of the ordering edges of `node` that lie after `root`, in whose block it is.
    fn seconds_past(&mut self, node: NodeId, root: NodeId) -> Vec<NodeId> {
        let block = self.block_of(root);
        let in_block = self.block_of(node) == block;
        let mut seconds = Vec::from_iter(self.ordered_after(node).filter(|_| in_block));
        if node != root {
            seconds.retain(|&id| self.block_of(id) != block || self.is_later(id, root));
        }
        seconds
    }
}
