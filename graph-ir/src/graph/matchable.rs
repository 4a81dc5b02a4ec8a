//! The graph as the matcher sees it.

use std::any::Any;
use std::fmt;

use match_runtime::{Effect, Ir, Node, NodeClass, Schedule};

use super::{Definition, Graph, WalkEvent};
use crate::NodeId;
use crate::flow::LoopDepths;

/// All that matching reads of most nodes, so that it follows no pointer and makes no virtual call.
#[derive(Clone, Copy)]
pub(super) struct Record {
    /// `None` if the id names no node.
    pub class: Option<&'static NodeClass>,
    /// The first edge of each of the first slots, or `NodeId::INVALID`.
    pub inputs: [NodeId; 4],
}

impl Record {
    pub const VACANT: Self = Self { class: None, inputs: [NodeId::INVALID; 4] };
}

/// A node of a [`Graph`], as [`Ir::node`] gives it to the matcher.
#[derive(Clone, Copy)]
pub struct NodeRef<'g> {
    graph: &'g Graph,
    id: NodeId,
    class: &'static NodeClass,
    inputs: &'g [NodeId; 4],
}

impl Graph {
    #[cold]
    fn listed_edge(&self, node: NodeId, slot: usize, index: usize) -> Option<NodeId> {
        let uses = self.input_uses(node);
        let start = uses.partition_point(|entry| (entry.slot as usize) < slot);
        uses[start..]
            .get(index)
            .filter(|entry| entry.slot as usize == slot)
            .map(|entry| entry.value)
    }
}

impl Node<NodeId> for NodeRef<'_> {
    #[inline]
    fn class(&self) -> &'static NodeClass {
        self.class
    }

    #[inline]
    fn edge(&self, slot: usize, index: usize) -> Option<NodeId> {
        match self.inputs.get(slot) {
            Some(&id) if index == 0 => (id != NodeId::INVALID).then_some(id),
            _ => self.graph.listed_edge(self.id, slot, index),
        }
    }

    #[inline(always)]
    fn for_each_edge(&self, visit: &mut dyn FnMut(usize, NodeId)) {
        for entry in self.graph.input_uses(self.id) {
            visit(entry.slot as usize, entry.value);
        }
    }

    #[inline]
    fn has_mirror(&self) -> bool {
        self.graph.reflect(self.id).is_some_and(|node| node.node_has_mirror())
    }

    #[inline]
    fn as_any(&self) -> Option<&dyn Any> {
        self.lend()
    }

    #[inline]
    fn lend<'a>(&self) -> Option<&'a dyn Any>
    where
        Self: 'a,
    {
        Some(self.graph.reflect(self.id)?.upcast())
    }

    fn copy_to(&self, slot: &mut dyn Any) {
        if let Some(node) = self.graph.reflect(self.id) {
            node.copy_node_to(slot);
        }
    }
}

impl fmt::Debug for NodeRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} = {}", self.id, self.class.name())
    }
}

impl Ir for Graph {
    type Id = NodeId;
    type Node<'a> = NodeRef<'a>;

    #[inline]
    fn index(&self, id: NodeId) -> usize {
        id.index()
    }

    #[inline]
    fn node(&self, id: NodeId) -> Option<NodeRef<'_>> {
        let record = self.records.get(id.index())?;
        Some(NodeRef { graph: self, id, class: record.class?, inputs: &record.inputs })
    }

    fn schedule(&self, schedule: &mut Schedule<NodeId>) {
        let root = self.root();
        if !self.has_regions() && !schedule.wants_loop_depths() {
            for &block in self.blocks(root) {
                schedule.block(block.index());
                schedule.parameters(self.parameters(block).iter().copied());
                schedule.nodes(self.nodes(block));
            }
            schedule.outputs(self.results());
        } else {
            self.schedule_by_walking(schedule);
        }
        for (first, second) in self.orderings() {
            schedule.order(first, second);
        }
        self.overwritten_values().into_iter().for_each(|value| schedule.overwritten(value));
    }

    #[inline]
    fn result_of(&self, id: NodeId) -> Option<(NodeId, usize)> {
        match self.definition(id) {
            Definition::FurtherResult(node) => Some((*node, id.index() - node.index())),
            _ => None,
        }
    }

    #[inline]
    fn effect(&self, node: NodeId) -> Effect {
        Graph::effect(self, node)
    }

    #[inline]
    fn domains(&self, node: NodeId) -> u64 {
        self.domains.map_or(u64::MAX, |domains| domains(self, node))
    }
}

impl Graph {
    fn schedule_by_walking(&self, schedule: &mut Schedule<NodeId>) {
        let (root, mut depths) = (self.root(), LoopDepths::default());
        for step in self.walk(root) {
            match step {
                WalkEvent::BeginRegion(region) => {
                    if schedule.wants_loop_depths() {
                        depths.add_region(self, region);
                    }
                    if region != root {
                        schedule.begin_region();
                    }
                }
                WalkEvent::Block(block) => {
                    schedule.block(block.index());
                    schedule.loop_depth(depths.of(block));
                    schedule.parameters(self.parameters(block).iter().copied());
                }
                WalkEvent::EndNode(node) => schedule.nodes([node]),
                WalkEvent::EndRegion(region) => {
                    schedule.outputs(self.region_results(region));
                    if region != root {
                        schedule.end_region();
                    }
                }
                WalkEvent::Node(_) => {}
            }
        }
    }
}
