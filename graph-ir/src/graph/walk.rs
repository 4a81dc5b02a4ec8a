//! Visits regions, blocks and nodes in program order, without recursion.

use super::Graph;
use crate::{BlockId, NodeId, RegionId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum WalkEvent {
    BeginRegion(RegionId),
    Block(BlockId),
    /// A node, before its regions.
    Node(NodeId),
    EndRegion(RegionId),
    /// The same node, after its regions.
    EndNode(NodeId),
}

impl WalkEvent {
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
    pending: Vec<WalkEvent>,
}

impl Graph {
    pub(crate) fn walk(&self, region: RegionId) -> Walk<'_> {
        Walk { graph: self, pending: vec![WalkEvent::BeginRegion(region)] }
    }

    /// Visits one node and its regions.
    pub(crate) fn walk_node(&self, node: NodeId) -> Walk<'_> {
        Walk { graph: self, pending: vec![WalkEvent::Node(node)] }
    }
}

impl Walk<'_> {
    fn push_node(&mut self, node: Option<NodeId>) {
        self.pending.extend(node.filter(|&node| node != NodeId::INVALID).map(WalkEvent::Node));
    }

    /// Queues `steps`, and then `last`.
    fn push_all(&mut self, steps: impl Iterator<Item = WalkEvent>, last: WalkEvent) {
        self.pending.push(last);
        let start = self.pending.len();
        self.pending.extend(steps);
        self.pending[start..].reverse();
    }
}

impl Iterator for Walk<'_> {
    type Item = WalkEvent;

    fn next(&mut self) -> Option<WalkEvent> {
        let (graph, step) = (self.graph, self.pending.pop()?);
        match step {
            WalkEvent::BeginRegion(region) => {
                let blocks = graph.blocks(region).iter().copied().map(WalkEvent::Block);
                self.push_all(blocks, WalkEvent::EndRegion(region));
            }
            WalkEvent::Block(block) => {
                self.push_node(graph.block_data(block).map(|data| data.first))
            }
            WalkEvent::Node(node) => {
                self.push_all(
                    graph.regions_of(node).map(WalkEvent::BeginRegion),
                    WalkEvent::EndNode(node),
                );
            }
            // With nothing pending, this is the node that the walk began at.
            WalkEvent::EndNode(node) if !self.pending.is_empty() => {
                self.push_node(graph.data(node).map(|data| data.next));
            }
            WalkEvent::EndNode(_) | WalkEvent::EndRegion(_) => {}
        }
        Some(step)
    }
}
