//! The graph's storage.
//!
//! Three arenas are indexed by ids, which are never reused. `records` holds the
//! little that the matcher reads, densely; `values` holds the rest, at the same index. A node's
//! further results take the ids right after its own.

mod conventions;
mod edit;
mod hidden_ids;
mod insert;
mod matchable;
mod query;
mod rank;
mod remove;
mod rewrite;
mod uses;
mod walk;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::ops::Range;

use match_runtime::reflect::{BoxedNode, Reflect};
use match_runtime::{Effect, Node};
use rustc_hash::FxHashMap;

pub(crate) use conventions::{CONDITION, regions_in};
pub use matchable::NodeRef;
use matchable::Record;
pub use query::Input;
pub use rewrite::NewNode;
use uses::{Use, UseList};
pub(crate) use walk::{Walk, WalkEvent};

use crate::{BlockId, GraphError, NodeId, RegionId, Type};

/// A type that a [`Graph`] can hold: any `#[matchable_node]` whose edges are [`NodeId`]s.
pub trait GraphNode: Node<NodeId> + Reflect + Send + Sync {}

impl<T: Node<NodeId> + Reflect + Send + Sync> GraphNode for T {}

/// A function in SSA form: regions hold blocks, blocks hold nodes in program order, and nodes may
/// own further regions. Make one with a [`Builder`](crate::Builder).
///
/// Queries treat an id that names nothing as having no contents; edits refuse it.
pub struct Graph {
    name: String,
    records: Vec<Record>,
    values: Vec<ValueData>,
    uses: Vec<Use>,
    blocks: Vec<Option<BlockData>>,
    regions: Vec<Option<RegionData>>,
    node_count: usize,
    /// Ordering edges as (first, second), and again as (second, first).
    successors: BTreeSet<(NodeId, NodeId)>,
    predecessors: BTreeSet<(NodeId, NodeId)>,
    /// Places in program order, for the blocks that `is_later` was asked about.
    ranks: FxHashMap<NodeId, u32>,
    labels: BTreeMap<NodeId, String>,
    /// Whether any node ever wrote an input in place.
    has_overwrites: bool,
    pub(crate) domains: Option<fn(&Graph, NodeId) -> u64>,
    /// The root of a rewrite that may yet be taken back.
    replacing: Option<NodeId>,
}

struct ValueData {
    uses: UseList,
    ty: Option<Type>,
    definition: Definition,
}

enum Definition {
    /// Removed, or reserved and not yet defined.
    None,
    Parameter(BlockId),
    FurtherResult(NodeId),
    Node(NodeData),
}

struct NodeData {
    node: BoxedNode,
    block: BlockId,
    /// Neighbours in the block, or `NodeId::INVALID`.
    previous: NodeId,
    next: NodeId,
    /// Its edges in `Graph::uses`, in slot order.
    inputs: Range<u32>,
    results: u32,
    /// What `raise_effect` set.
    raised: Effect,
    /// The strongest of its class's, its regions' and the raised effect.
    effect: Effect,
    owns_regions: bool,
}

struct BlockData {
    region: RegionId,
    is_laid_out: bool,
    parameters: Vec<NodeId>,
    first: NodeId,
    last: NodeId,
}

#[derive(Default)]
struct RegionData {
    owner: Option<NodeId>,
    blocks: Vec<BlockId>,
    /// Its results in `Graph::uses`.
    results: Range<u32>,
    /// The strongest effect that it ever held.
    effect: Effect,
}

/// Where a node goes: before another, or at the end if that is `NodeId::INVALID`.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    block: BlockId,
    before: NodeId,
}

impl Place {
    pub(crate) fn end_of(block: BlockId) -> Self {
        Self { block, before: NodeId::INVALID }
    }
}

impl Graph {
    /// A graph with one empty block.
    #[must_use]
    pub fn new() -> Self {
        let mut graph = Self::without_blocks();
        let entry = graph.new_block(graph.root());
        graph.lay_out(entry);
        graph
    }

    pub(crate) fn without_blocks() -> Self {
        Self {
            name: String::new(),
            records: Vec::new(),
            values: Vec::new(),
            uses: Vec::new(),
            blocks: Vec::new(),
            regions: vec![Some(RegionData::default())],
            node_count: 0,
            successors: BTreeSet::new(),
            predecessors: BTreeSet::new(),
            ranks: FxHashMap::default(),
            labels: BTreeMap::new(),
            has_overwrites: false,
            domains: None,
            replacing: None,
        }
    }

    #[inline]
    fn definition(&self, id: NodeId) -> &Definition {
        self.values.get(id.index()).map_or(&Definition::None, |value| &value.definition)
    }

    #[inline]
    fn data(&self, id: NodeId) -> Option<&NodeData> {
        match self.definition(id) {
            Definition::Node(data) => Some(data),
            _ => None,
        }
    }

    #[inline]
    fn data_mut(&mut self, id: NodeId) -> Option<&mut NodeData> {
        match &mut self.values.get_mut(id.index())?.definition {
            Definition::Node(data) => Some(data),
            _ => None,
        }
    }

    /// False only if the root is the one region.
    fn has_regions(&self) -> bool {
        self.regions.len() > 1
    }

    fn block_data(&self, block: BlockId) -> Option<&BlockData> {
        self.blocks.get(block.index())?.as_ref()
    }

    fn block_data_mut(&mut self, block: BlockId) -> Option<&mut BlockData> {
        self.blocks.get_mut(block.index())?.as_mut()
    }

    fn region_data(&self, region: RegionId) -> Option<&RegionData> {
        self.regions.get(region.index())?.as_ref()
    }

    fn region_data_mut(&mut self, region: RegionId) -> Option<&mut RegionData> {
        self.regions.get_mut(region.index())?.as_mut()
    }

    fn require_node(&self, id: NodeId) -> Result<&NodeData, GraphError> {
        match self.definition(id) {
            Definition::Node(data) => Ok(data),
            Definition::None => Err(GraphError::UnknownId(id)),
            _ => Err(GraphError::NotANode(id)),
        }
    }

    pub(crate) fn require_value(&self, id: NodeId) -> Result<(), GraphError> {
        match self.definition(id) {
            Definition::None => Err(GraphError::UnknownId(id)),
            Definition::Node(data) if data.results == 0 => Err(GraphError::NotAValue(id)),
            _ => Ok(()),
        }
    }

    /// The region of a block that exists.
    pub(crate) fn require_block(&self, block: BlockId) -> Result<RegionId, GraphError> {
        self.block_data(block).map(|data| data.region).ok_or(GraphError::UnknownBlock(block))
    }

    pub(crate) fn check_region(&self, region: RegionId) -> Result<(), GraphError> {
        self.region_data(region).map(drop).ok_or(GraphError::UnknownRegion(region))
    }
}

impl Default for Graph {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut summary = f.debug_struct("Graph");
        summary.field("name", &self.name).field("nodes", &self.node_count).finish_non_exhaustive()
    }
}
