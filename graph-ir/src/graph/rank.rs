//! Tells which of two nodes of a block is the later, without walking from one to the other.
//!
//! A block gets ranks when it is first asked about, so most graphs never pay for them. From then on
//! each of its nodes has one, and they never fall along the block. Neighbours may share a rank.

use super::Graph;
use crate::NodeId;

impl Graph {
    /// Whether `node` comes after `other`, which is in the same block.
    pub(super) fn is_later(&mut self, node: NodeId, other: NodeId) -> bool {
        if !self.ranks.contains_key(&other) {
            let nodes = self.block_of(other).into_iter().flat_map(|block| self.nodes(block));
            self.ranks.extend(Vec::from_iter(nodes.zip(0..)));
        }
        let rank = |id| self.ranks.get(&id);
        if rank(node) != rank(other) {
            return rank(node) > rank(other);
        }
        let following = std::iter::successors(self.next(other), |&id| self.next(id));
        following.take_while(|&id| rank(id) == rank(other)).any(|id| id == node)
    }

    /// Keeps the ranks in step with a node that was just linked between two others.
    #[inline]
    pub(super) fn rank_between(&mut self, previous: NodeId, node: NodeId, next: NodeId) {
        if self.ranks.is_empty() {
            return;
        }
        let at_end = || self.ranks.get(&previous).map(|rank| rank.saturating_add(1));
        match self.ranks.get(&next).copied().or_else(at_end) {
            Some(rank) => self.ranks.insert(node, rank),
            None => self.ranks.remove(&node),
        };
    }
}

#[cfg(test)]
mod tests {
    use crate::nodes::ConstNode;
    use crate::{Graph, Type};

    #[test]
    fn ranks_agree_with_program_order_through_random_edits() {
        let (mut rng, mut graph) = (fastrand::Rng::with_seed(0), Graph::new());
        let blocks = [graph.entry(), graph.add_block(graph.root()).unwrap()];
        let constant = ConstNode::new(Type::I32, 0);
        for step in 0..300 {
            let nodes = Vec::from_iter(graph.all_nodes());
            match (rng.u8(..5), rng.choice(&nodes).zip(rng.choice(&nodes))) {
                (0, Some((&a, _))) => graph.remove(a),
                (1, Some((&a, &b))) => graph.move_before(a, b),
                (2, Some((&a, _))) => graph.insert_before(a, constant).map(drop),
                _ => graph.append(blocks[rng.usize(..2)], constant).map(drop),
            }
            .unwrap();
            // The second block goes without ranks at first.
            let nodes = Vec::from_iter(graph.nodes(blocks[step / 100 % 2]));
            for (a, b) in (0..nodes.len()).flat_map(|a| (0..nodes.len()).map(move |b| (a, b))) {
                assert_eq!(graph.is_later(nodes[a], nodes[b]), a > b, "step {step}");
            }
        }
    }
}
