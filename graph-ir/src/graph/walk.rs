//! Visits regions, blocks and nodes in program order, without recursion.

use super::Graph;
use crate::{BlockId, NodeId, RegionId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Step {
    BeginRegion(RegionId),
    Block(BlockId),
    /// A node, before its regions.
    Node(NodeId),
    EndRegion(RegionId),
    /// The same node, after its regions.
    EndNode(NodeId),
}

impl Step {
    pub(crate) fn block(self) -> Option<BlockId> {
        match self {
            Self::Block(block) => Some(block),
            _ => None,
        }
    }

    pub(crate) fn node(self) -> Option<NodeId> {
        match self {
            Self::Node(node) => Some(node),
            _ => None,
        }
    }
}

pub(crate) struct Walk<'g> {
    graph: &'g Graph,
    pending: Vec<Step>,
}

impl Graph {
    pub(crate) fn walk(&self, region: RegionId) -> Walk<'_> {
        Walk { graph: self, pending: vec![Step::BeginRegion(region)] }
    }

    /// Visits one node and its regions.
    pub(crate) fn walk_node(&self, node: NodeId) -> Walk<'_> {
        Walk { graph: self, pending: vec![Step::Node(node)] }
    }
}

impl Walk<'_> {
    fn push_node(&mut self, node: Option<NodeId>) {
        self.pending.extend(node.filter(|&node| node != NodeId::INVALID).map(Step::Node));
    }

    /// Queues `steps`, and then `last`.
    fn push_all(&mut self, steps: impl Iterator<Item = Step>, last: Step) {
        self.pending.push(last);
        let start = self.pending.len();
        self.pending.extend(steps);
        self.pending[start..].reverse();
    }
}

impl Iterator for Walk<'_> {
    type Item = Step;

    fn next(&mut self) -> Option<Step> {
        let (graph, step) = (self.graph, self.pending.pop()?);
        match step {
            Step::BeginRegion(region) => {
                let blocks = graph.blocks(region).iter().copied().map(Step::Block);
                self.push_all(blocks, Step::EndRegion(region));
            }
            Step::Block(block) => self.push_node(graph.block_data(block).map(|data| data.first)),
            Step::Node(node) => {
                self.push_all(graph.regions_of(node).map(Step::BeginRegion), Step::EndNode(node));
            }
            // With nothing pending, this is the node that the walk began at.
            Step::EndNode(node) if !self.pending.is_empty() => {
                self.push_node(graph.data(node).map(|data| data.next));
            }
            Step::EndNode(_) | Step::EndRegion(_) => {}
        }
        Some(step)
    }
}
