//! Adding nodes, blocks and regions. Everything is checked before anything is changed.

use match_runtime::reflect::{BoxedNode, Reflect};
use match_runtime::{Access, Effect, FieldKind};

use super::conventions::{regions_in, result_count, result_types};
use super::hidden_ids::check_data_fields;
use super::{
    BlockData, Definition, Graph, GraphNode, NodeData, Place, Record, RegionData, UseList,
    ValueData,
};
use crate::{BlockId, GraphError, NodeId, RegionId, Type};

impl Graph {
    /// Adds a node at the end of a block. Unlike a builder, this never reuses an equal node.
    pub fn append(&mut self, block: BlockId, node: impl GraphNode) -> Result<NodeId, GraphError> {
        self.insert_at(Place::end_of(block), Box::new(node), None)
    }

    /// Adds a node right before `anchor`, in constant time.
    pub fn insert_before(
        &mut self,
        anchor: NodeId,
        node: impl GraphNode,
    ) -> Result<NodeId, GraphError> {
        self.insert_at(self.place_before(anchor)?, Box::new(node), None)
    }

    /// Adds a block at the end of a region's layout.
    pub fn add_block(&mut self, region: RegionId) -> Result<BlockId, GraphError> {
        self.check_region(region)?;
        let block = self.new_block(region);
        self.lay_out(block);
        Ok(block)
    }

    /// Adds a parameter to a block.
    pub fn add_parameter(&mut self, block: BlockId, ty: Type) -> Result<NodeId, GraphError> {
        self.require_block(block)?;
        let id = self.reserve(1)?;
        self.define_parameter(id, block, ty);
        Ok(id)
    }

    /// Adds a region without blocks. It becomes part of the graph when a node that names it does.
    pub fn add_region(&mut self) -> RegionId {
        self.regions.push(Some(RegionData::default()));
        RegionId::from_index(self.regions.len() - 1)
    }

    pub(crate) fn place_before(&self, anchor: NodeId) -> Result<Place, GraphError> {
        Ok(Place { block: self.require_node(anchor)?.block, before: anchor })
    }

    /// A block that is no part of its region until it is laid out.
    pub(crate) fn new_block(&mut self, region: RegionId) -> BlockId {
        let (first, last, parameters) = (NodeId::INVALID, NodeId::INVALID, Vec::new());
        self.blocks.push(Some(BlockData { region, is_laid_out: false, parameters, first, last }));
        BlockId::from_index(self.blocks.len() - 1)
    }

    pub(crate) fn lay_out(&mut self, block: BlockId) {
        let Some(data) = self.block_data_mut(block).filter(|data| !data.is_laid_out) else {
            return;
        };
        data.is_laid_out = true;
        let region = data.region;
        if let Some(region) = self.region_data_mut(region) {
            region.blocks.push(block);
        }
    }

    /// Takes `count` ids in a row, which edges may name before they are defined.
    pub(crate) fn reserve(&mut self, count: usize) -> Result<NodeId, GraphError> {
        let (start, end) = (self.values.len(), self.values.len().saturating_add(count));
        if end >= NodeId::INVALID.index() {
            return Err(GraphError::TooLarge);
        }
        let vacant = || ValueData { uses: UseList::EMPTY, ty: None, definition: Definition::None };
        self.values.resize_with(end, vacant);
        self.records.resize(end, Record::VACANT);
        Ok(NodeId::from_index(start))
    }

    /// How many ids a node takes up.
    pub(crate) fn ids_needed(node: &dyn Reflect) -> usize {
        result_count(node).max(1)
    }

    pub(crate) fn define_parameter(&mut self, id: NodeId, block: BlockId, ty: Type) {
        let value = &mut self.values[id.index()];
        (value.ty, value.definition) = (Some(ty), Definition::Parameter(block));
        if let Some(block) = self.block_data_mut(block) {
            block.parameters.push(id);
        }
    }

    /// The node may take over the regions of `donor`.
    pub(super) fn insert_at(
        &mut self,
        place: Place,
        mut node: BoxedNode,
        donor: Option<NodeId>,
    ) -> Result<NodeId, GraphError> {
        let region = self.require_block(place.block)?;
        check_data_fields(node.schema().class())?;
        self.check_edges(&mut *node)?;
        self.check_regions(&*node, region, donor)?;
        let id = self.reserve(Self::ids_needed(&*node))?;
        self.define(id, place, node);
        Ok(id)
    }

    fn check_edges(&self, node: &mut dyn Reflect) -> Result<(), GraphError> {
        let (mut outcome, mut count) = (Ok(()), 0);
        node.visit_edges(&mut |_, id| {
            count += 1;
            let id = id.downcast_ref().copied().unwrap_or(NodeId::INVALID);
            if let Err(error) = self.require_value(id) {
                outcome = Err(error);
            }
        });
        outcome?;
        self.room_for_uses(count)?;
        node.visit_edges_mut(&mut |_| count = count.wrapping_sub(1));
        if count == 0 { Ok(()) } else { Err(GraphError::FixedEdges(node.schema().class().name())) }
    }

    /// Refuses regions that a node in the region `host` cannot own.
    fn check_regions(
        &self,
        node: &dyn Reflect,
        host: RegionId,
        donor: Option<NodeId>,
    ) -> Result<(), GraphError> {
        let schema = node.schema();
        let mut claimed = Vec::new();
        for (index, field) in schema.class().fields().iter().enumerate() {
            if field.kind() == FieldKind::Region {
                schema.require::<RegionId>(index)?;
                claimed.extend(node.items::<RegionId>(index));
            }
        }
        if claimed.is_empty() {
            return Ok(());
        }
        // Only the outermost of the enclosing regions has no owner.
        let outermost = self.enclosing(host).last();
        claimed.sort_unstable();
        for (index, &region) in claimed.iter().enumerate() {
            self.check_region(region)?;
            let is_owned = self.owner(region).is_some_and(|owner| Some(owner) != donor)
                || region == self.root();
            if is_owned || Some(region) == outermost || claimed.get(index + 1) == Some(&region) {
                return Err(GraphError::RegionTaken(region));
            }
        }
        Ok(())
    }

    /// `region`, and the regions around it from the inside out.
    pub(super) fn enclosing(&self, region: RegionId) -> impl Iterator<Item = RegionId> {
        std::iter::successors(Some(region), |&inner| self.region_of(self.owner(inner)?))
    }

    /// Puts a node at reserved ids. Its edges name ids of this graph, and its regions are free.
    pub(crate) fn define(&mut self, id: NodeId, place: Place, node: BoxedNode) {
        let class = node.schema().class();
        let mut record = Record { class: Some(class), ..Record::VACANT };
        let start = self.uses.len() as u32;
        node.visit_edges(&mut |slot, value| {
            let Some(&value) = value.downcast_ref() else { return };
            self.push_use(value, id, slot);
            if let Some(first @ &mut NodeId::INVALID) = record.inputs.get_mut(slot) {
                *first = value;
            }
        });
        self.records[id.index()] = record;
        self.has_overwrites |= class.edges().iter().any(|edge| edge.access() == Access::InPlace);
        let results = self.define_results(id, &*node);
        let inner_effect = self.adopt_regions(id, &*node);
        let effect = class.effect().max(inner_effect.unwrap_or_default());
        self.values[id.index()].definition = Definition::Node(NodeData {
            node,
            block: place.block,
            previous: NodeId::INVALID,
            next: NodeId::INVALID,
            inputs: start..self.uses.len() as u32,
            results,
            raised: Effect::Pure,
            effect,
            owns_regions: inner_effect.is_some(),
        });
        self.node_count += 1;
        self.link_node(id, place);
        self.spread_effect(id, effect);
    }

    fn define_results(&mut self, id: NodeId, node: &dyn Reflect) -> u32 {
        let results = &mut self.values[id.index()..][..result_count(node)];
        for (result, ty) in results.iter_mut().zip(result_types(node)) {
            result.ty = Some(ty);
        }
        for result in results.iter_mut().skip(1) {
            result.definition = Definition::FurtherResult(id);
        }
        results.len() as u32
    }

    /// The strongest effect in the node's regions, if it has any.
    fn adopt_regions(&mut self, id: NodeId, node: &dyn Reflect) -> Option<Effect> {
        let adopt = |(_, region)| {
            let region = self.region_data_mut(region)?;
            region.owner = Some(id);
            Some(region.effect)
        };
        regions_in(node).filter_map(adopt).max()
    }

    /// Gives `effect` to a node and to the owners of the regions around it.
    pub(super) fn spread_effect(&mut self, mut node: NodeId, effect: Effect) {
        while let Some(data) = self.data_mut(node) {
            data.effect = data.effect.max(effect);
            let block = data.block;
            let region = self.require_block(block).ok();
            match region.and_then(|region| self.region_data_mut(region)) {
                Some(region) if region.effect < effect => {
                    region.effect = effect;
                    node = region.owner.unwrap_or(NodeId::INVALID);
                }
                _ => return,
            }
        }
    }

    pub(super) fn link_node(&mut self, id: NodeId, Place { block, before }: Place) {
        let last = self.block_data(block).map_or(NodeId::INVALID, |data| data.last);
        let previous = self.data(before).map_or(last, |data| data.previous);
        if let Some(data) = self.data_mut(id) {
            data.block = block;
        }
        self.join(block, previous, id);
        self.join(block, id, before);
        self.rank_between(previous, id, before);
    }

    pub(super) fn unlink_node(&mut self, id: NodeId) {
        if let Some(&NodeData { block, previous, next, .. }) = self.data(id) {
            self.join(block, previous, next);
        }
    }

    /// Makes two nodes neighbours. `NodeId::INVALID` stands for an end of the block.
    fn join(&mut self, block: BlockId, left: NodeId, right: NodeId) {
        if let Some(data) = self.data_mut(left) {
            data.next = right;
        } else if let Some(data) = self.block_data_mut(block) {
            data.first = right;
        }
        if let Some(data) = self.data_mut(right) {
            data.previous = left;
        } else if let Some(data) = self.block_data_mut(block) {
            data.last = left;
        }
    }
}
