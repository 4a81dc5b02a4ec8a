//! Deep copies of nodes, regions and graphs.

use rustc_hash::FxHashSet;

use crate::fragment::{Fragment, Item, Renaming};
use crate::graph::WalkEvent;
use crate::{Graph, GraphError, NodeId, RegionId, Type};

impl Graph {
    /// A deep copy. Its ids are fresh, without gaps, and in program order.
    ///
    /// It fails if an edge dangles, or if a data field is neither `Clone` nor `Data`.
    pub fn try_clone(&self) -> Result<Self, GraphError> {
        let mut copy = self.closed_fragment(self.root())?.into_graph(self.name().to_owned())?;
        copy.domains = self.domains;
        Ok(copy)
    }

    /// Copies a node, with its regions, to right before `anchor`. The copy has the same inputs,
    /// and none of the node's own ordering edges.
    pub fn copy_node(&mut self, node: NodeId, anchor: NodeId) -> Result<NodeId, GraphError> {
        self.place_before(node)?;
        let place = self.place_before(anchor)?;
        let mut fragment = self.fragment(self.walk_node(node))?;
        fragment.orderings.retain(|&(_, second)| second != node);
        Ok(fragment.add_to(self, Some(place), Renaming::default())?.value(node))
    }

    /// Copies a region of this graph, for another node to own.
    pub fn copy_region(&mut self, region: RegionId) -> Result<RegionId, GraphError> {
        let fragment = self.closed_fragment(region)?;
        Ok(fragment.add_to(self, None, Renaming::default())?.region(region))
    }

    /// Copies a region of another graph, or all of it, for a node of this one to own.
    pub fn import_region(&mut self, from: &Self, region: RegionId) -> Result<RegionId, GraphError> {
        Ok(from.closed_fragment(region)?.add_to(self, None, Renaming::default())?.region(region))
    }

    /// A region that names no value or block outside itself.
    fn closed_fragment(&self, region: RegionId) -> Result<Fragment, GraphError> {
        self.check_region(region)?;
        let fragment = self.fragment(self.walk(region))?;
        let blocks: FxHashSet<_> = self.walk(region).filter_map(WalkEvent::block).collect();
        let check = |value| match self.block_of(value) {
            Some(block) if blocks.contains(&block) => Ok(()),
            _ => Err(GraphError::NotClosed(region, value)),
        };
        for step in self.walk(region) {
            match step {
                WalkEvent::Node(node) => {
                    self.inputs(node).chain(self.ordered_before(node)).try_for_each(check)?;
                    if let Some(block) = self.successors(node).find(|to| !blocks.contains(to)) {
                        return Err(GraphError::UnknownBlock(block));
                    }
                }
                WalkEvent::EndRegion(inner) => self.region_results(inner).try_for_each(check)?,
                _ => {}
            }
        }
        Ok(fragment)
    }

    fn fragment(&self, steps: impl Iterator<Item = WalkEvent>) -> Result<Fragment, GraphError> {
        let mut fragment = Fragment::default();
        let mut labels = Vec::new();
        let mut note_labels = |ids: &[NodeId]| {
            labels.extend(ids.iter().filter_map(|&id| Some((id, self.label(id)?.to_owned()))));
        };
        for step in steps {
            fragment.items.push(match step {
                WalkEvent::BeginRegion(region) => Item::BeginRegion(region),
                WalkEvent::Block(block) => {
                    note_labels(self.parameters(block));
                    let typed = |&id| (id, self.type_of(id).unwrap_or(Type::Opaque));
                    Item::Block(block, self.parameters(block).iter().map(typed).collect())
                }
                WalkEvent::Node(_) => continue,
                WalkEvent::EndNode(id) => {
                    self.inputs(id).try_for_each(|input| self.require_value(input))?;
                    let node = self.reflect(id).ok_or(GraphError::UnknownId(id))?.try_clone()?;
                    let ids: Vec<_> = self.ids_of(id).collect();
                    note_labels(&ids);
                    fragment.orderings.extend(self.ordered_before(id).map(|first| (first, id)));
                    Item::Node { ids, node, raised: self.raised_effect(id) }
                }
                WalkEvent::EndRegion(region) => {
                    self.region_results(region).try_for_each(|id| self.require_value(id))?;
                    Item::EndRegion(region, self.region_results(region).collect())
                }
            });
        }
        Ok(Fragment { labels, ..fragment })
    }
}
