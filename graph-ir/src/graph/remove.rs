//! Removing nodes.

use match_runtime::Effect;

use super::{Definition, Graph, Record, WalkEvent};
use crate::{GraphError, NodeId};

impl Graph {
    /// Removes a node whose results are unused, with its regions.
    ///
    /// Whatever was before it, by an ordering edge or as an input that is no constant, stays before whatever an
    /// ordering edge kept after it.
    pub fn remove(&mut self, node: NodeId) -> Result<(), GraphError> {
        self.require_node(node)?;
        match self.results_of(node).find(|&result| self.use_count(result) > 0) {
            Some(result) => Err(GraphError::StillUsed(result)),
            None => self.force_remove(node),
        }
    }

    /// Removes a node even if it is used. Its users dangle until they are changed or removed.
    pub fn force_remove(&mut self, node: NodeId) -> Result<(), GraphError> {
        let owns_regions = self.require_node(node)?.owns_regions;
        self.bridge_orderings(node);
        self.unlink_node(node);
        if !owns_regions {
            self.erase_node(node);
            return Ok(());
        }
        for step in self.walk_node(node).collect::<Vec<_>>() {
            match step {
                WalkEvent::Node(node) => self.erase_node(node),
                WalkEvent::Block(block) => {
                    let data = self.blocks[block.index()].take();
                    data.into_iter().flat_map(|data| data.parameters).for_each(|id| self.erase(id));
                }
                WalkEvent::EndRegion(region) => {
                    self.define_region_results(region, &[]);
                    self.regions[region.index()] = None;
                }
                WalkEvent::BeginRegion(_) | WalkEvent::EndNode(_) => {}
            }
        }
        Ok(())
    }

    /// Removes the pure nodes that nothing needs, and says how many nodes went.
    pub fn remove_dead_nodes(&mut self) -> usize {
        let before = self.node_count;
        let mut pending: Vec<NodeId> = self.all_nodes().collect();
        while let Some(node) = pending.pop() {
            if self.is_dead(node) {
                pending.extend(self.inputs(node).filter_map(|input| self.producer(input)));
                self.force_remove(node).ok();
            }
        }
        before - self.node_count
    }

    fn is_dead(&self, node: NodeId) -> bool {
        self.data(node).is_some_and(|data| data.effect == Effect::Pure)
            && self.results_of(node).all(|result| self.use_count(result) == 0)
    }

    fn bridge_orderings(&mut self, node: NodeId) {
        if self.successors.is_empty() {
            return;
        }
        let seconds: Vec<NodeId> = self.ordered_after(node).collect();
        // A constant has no place in time, and an edge would only keep it from being folded.
        let is_placed = |&first: &NodeId| {
            self.effect(first) != Effect::Pure || self.dependencies(first).next().is_some()
        };
        let producers =
            self.inputs(node).filter_map(|input| self.producer(input)).filter(is_placed);
        for first in self.ordered_before(node).chain(producers).collect::<Vec<_>>() {
            seconds.iter().for_each(|&second| self.add_ordering(first, second));
        }
    }

    fn erase_node(&mut self, node: NodeId) {
        if !self.successors.is_empty() {
            let incoming = self.ordered_before(node).map(|first| (first, node));
            let outgoing = self.ordered_after(node).map(|second| (node, second));
            for (first, second) in incoming.chain(outgoing).collect::<Vec<_>>() {
                self.unorder(first, second);
            }
        }
        let inputs = self.data(node).map_or(0..0, |data| data.inputs.clone());
        inputs.for_each(|index| self.unlink_use(index));
        self.ids_of(node).for_each(|id| self.erase(id));
        self.node_count -= 1;
    }

    fn erase(&mut self, id: NodeId) {
        let value = &mut self.values[id.index()];
        (value.ty, value.definition) = (None, Definition::None);
        self.records[id.index()] = Record::VACANT;
        self.labels.remove(&id);
    }
}
