//! Reading a graph.

use match_runtime::reflect::Reflect;
use match_runtime::{Effect, Field, NodeClass};

use super::{Definition, Graph, Use, WalkEvent};
use crate::{BlockId, NodeId, RegionId, Type};

/// One edge of a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Input {
    /// The node that has the edge.
    pub node: NodeId,
    /// The edge's place among all of the node's, as [`Graph::set_input`] takes it.
    pub position: usize,
    /// The field that holds the edge.
    pub field: &'static Field,
    /// Its place in that field, which is 0 unless the field is a list.
    pub index: usize,
    /// The value that it uses.
    pub value: NodeId,
}

impl Graph {
    /// The graph's name, which may be empty.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The region that is the whole graph.
    pub fn root(&self) -> RegionId {
        RegionId::from_index(0)
    }

    /// The first block of the root region.
    pub fn entry(&self) -> BlockId {
        self.blocks(self.root()).first().copied().unwrap_or(BlockId::INVALID)
    }

    /// A region's blocks, in layout order. Control enters at the first.
    pub fn blocks(&self, region: RegionId) -> &[BlockId] {
        self.region_data(region).map_or(&[], |data| &data.blocks)
    }

    /// A block's parameters.
    pub fn parameters(&self, block: BlockId) -> &[NodeId] {
        self.block_data(block).map_or(&[], |data| &data.parameters)
    }

    /// A region's parameters: those of its first block.
    pub fn region_parameters(&self, region: RegionId) -> &[NodeId] {
        self.blocks(region).first().map_or(&[], |&entry| self.parameters(entry))
    }

    /// What a region gives when control runs off the end of its last block.
    pub fn region_results(&self, region: RegionId) -> impl ExactSizeIterator<Item = NodeId> {
        let uses = self.region_data(region).map_or(&[][..], |data| self.uses_in(&data.results));
        uses.iter().map(|entry| entry.value)
    }

    /// The results of the root region.
    pub fn results(&self) -> impl ExactSizeIterator<Item = NodeId> {
        self.region_results(self.root())
    }

    /// A block's nodes, in program order.
    pub fn nodes(&self, block: BlockId) -> impl Iterator<Item = NodeId> {
        let mut next = self.block_data(block).map_or(NodeId::INVALID, |data| data.first);
        std::iter::from_fn(move || {
            let after = self.data(next)?.next;
            Some(std::mem::replace(&mut next, after))
        })
    }

    /// The node after `node` in its block.
    pub fn next(&self, node: NodeId) -> Option<NodeId> {
        Some(self.data(node)?.next).filter(|&next| next != NodeId::INVALID)
    }

    /// The nodes of all blocks, in program order. A node comes before those of its regions.
    pub fn all_nodes(&self) -> impl Iterator<Item = NodeId> {
        self.walk(self.root()).filter_map(WalkEvent::node)
    }

    /// The last node of a block, if that is a terminator.
    pub fn terminator(&self, block: BlockId) -> Option<NodeId> {
        let last = self.block_data(block)?.last;
        self.class(last)?.is_terminator().then_some(last)
    }

    /// The number of nodes, those of regions included.
    pub fn node_count(&self) -> usize {
        self.node_count
    }

    /// One more than the largest [`NodeId::index`] so far: the length of a side table.
    pub fn id_bound(&self) -> usize {
        self.values.len()
    }

    /// False only if no node writes an input in place.
    pub(crate) fn has_overwrites(&self) -> bool {
        self.has_overwrites
    }

    pub(crate) fn region_bound(&self) -> usize {
        self.regions.len()
    }

    /// Whether `id` names a node, a result or a parameter.
    pub fn contains(&self, id: NodeId) -> bool {
        !matches!(self.definition(id), Definition::None)
    }

    /// The node that `id` names, if it is a `T`: a node struct, or a whole enum.
    ///
    /// This hides [`Ir::get`](match_runtime::Ir::get). For a group, or for one variant of an enum,
    /// write `Ir::get::<AluNode>(graph, id)`.
    #[inline]
    pub fn get<T: Reflect>(&self, id: NodeId) -> Option<&T> {
        self.reflect(id)?.upcast().downcast_ref()
    }

    /// The node that `id` names, whatever its type.
    #[inline]
    pub fn reflect(&self, id: NodeId) -> Option<&dyn Reflect> {
        Some(&*self.data(id)?.node)
    }

    /// The class of the node that `id` names.
    #[inline]
    pub fn class(&self, id: NodeId) -> Option<&'static NodeClass> {
        self.records.get(id.index())?.class
    }

    /// The type of a parameter, or of a result whose node has a field `ty` or `results`.
    #[inline]
    pub fn type_of(&self, value: NodeId) -> Option<Type> {
        self.values.get(value.index())?.ty
    }

    /// The strongest of a node's class's effect, the effects in its regions, and a raised one.
    #[inline]
    pub fn effect(&self, node: NodeId) -> Effect {
        self.data(node).map_or(Effect::Pure, |data| data.effect)
    }

    /// What [`Graph::raise_effect`] set, if that is above the class's effect.
    pub(crate) fn raised_effect(&self, node: NodeId) -> Option<Effect> {
        let raised = self.data(node)?.raised;
        (raised > self.class(node)?.effect()).then_some(raised)
    }

    /// The text that [`Graph::set_label`] gave a value.
    pub fn label(&self, id: NodeId) -> Option<&str> {
        self.labels.get(&id).map(String::as_str)
    }

    /// A node's results. The first is the node's own id.
    pub fn results_of(
        &self,
        node: NodeId,
    ) -> impl ExactSizeIterator<Item = NodeId> + Clone + use<> {
        let count = self.data(node).map_or(0, |data| data.results as usize);
        (node.index()..node.index() + count).map(NodeId::from_index)
    }

    /// The ids that a node takes up: its results, or its own if it has none.
    pub(crate) fn ids_of(&self, node: NodeId) -> impl Iterator<Item = NodeId> + use<> {
        std::iter::once(node).chain(self.results_of(node).skip(1))
    }

    /// The node that computes `value`; `None` for a parameter.
    #[inline]
    pub fn producer(&self, value: NodeId) -> Option<NodeId> {
        match self.definition(value) {
            Definition::Node(_) => Some(value),
            Definition::FurtherResult(node) => Some(*node),
            _ => None,
        }
    }

    /// The block that defines `id`.
    pub fn block_of(&self, id: NodeId) -> Option<BlockId> {
        match self.definition(id) {
            Definition::Parameter(block) => Some(*block),
            _ => Some(self.data(self.producer(id)?)?.block),
        }
    }

    /// The innermost region that defines `id`.
    pub fn region_of(&self, id: NodeId) -> Option<RegionId> {
        self.region_of_block(self.block_of(id)?)
    }

    /// The region in whose layout `block` stands.
    pub fn region_of_block(&self, block: BlockId) -> Option<RegionId> {
        self.block_data(block).filter(|data| data.is_laid_out).map(|data| data.region)
    }

    /// The node that owns a region; `None` for the root.
    pub fn owner(&self, region: RegionId) -> Option<NodeId> {
        self.region_data(region)?.owner
    }

    /// The values that a node uses: its matchable inputs in pattern order, then its other edges.
    pub fn inputs(&self, node: NodeId) -> impl ExactSizeIterator<Item = NodeId> {
        self.input_uses(node).iter().map(|entry| entry.value)
    }

    /// What [`Graph::inputs`] gives, each with its field.
    pub fn edges(&self, node: NodeId) -> impl Iterator<Item = Input> {
        (0..).map_while(move |position| self.edge_at(node, position))
    }

    pub(crate) fn edge_at(&self, node: NodeId, position: usize) -> Option<Input> {
        let uses = self.input_uses(node);
        let &Use { value, slot, .. } = uses.get(position)?;
        let index = position - uses.partition_point(|entry| entry.slot < slot);
        let field = &self.class(node)?.edges()[slot as usize];
        Some(Input { node, position, field, index, value })
    }

    #[inline]
    pub(super) fn input_uses(&self, node: NodeId) -> &[Use] {
        self.data(node).map_or(&[], |data| self.uses_in(&data.inputs))
    }

    /// The nodes that use `value`, once for each edge, in no particular order.
    pub fn users(&self, value: NodeId) -> impl Iterator<Item = NodeId> {
        let users = self.uses_of(value).map(|index| self.uses[index as usize].user);
        users.filter(|&user| user != NodeId::INVALID)
    }

    /// The number of edges to `value`, plus the times that it is a result of its region.
    #[inline]
    pub fn use_count(&self, value: NodeId) -> usize {
        self.values.get(value.index()).map_or(0, |data| data.uses.count as usize)
    }

    /// The nodes that must come before `node`: by a data edge, or by an ordering edge.
    pub(crate) fn dependencies(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        self.inputs(node).filter_map(|input| self.producer(input)).chain(self.ordered_before(node))
    }

    /// Every ordering edge, as (first, second).
    pub fn orderings(&self) -> impl Iterator<Item = (NodeId, NodeId)> {
        self.successors.iter().copied()
    }

    /// The nodes that an ordering edge keeps before `node`.
    pub fn ordered_before(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        self.predecessors.range(edges_from(node)).map(|&(_, first)| first)
    }

    /// The nodes that an ordering edge keeps after `node`.
    pub fn ordered_after(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        self.successors.range(edges_from(node)).map(|&(_, second)| second)
    }
}

fn edges_from(node: NodeId) -> std::ops::RangeInclusive<(NodeId, NodeId)> {
    (node, NodeId::from_index(0))..=(node, NodeId::INVALID)
}
