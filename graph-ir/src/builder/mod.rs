//! Building a graph from front to back.

mod intern;
mod shorthand;

use match_runtime::{Access, Effect};

use crate::graph::regions_in;
use crate::{BlockId, Graph, GraphError, GraphNode, NodeId, RegionId, Type};
use intern::Interner;

/// Builds a [`Graph`]. Within a block, equal pure nodes get the same id.
///
/// No step fails on its own: the first mistake is kept, and [`Builder::finish`] returns it.
///
/// ```
/// use graph_ir::{Builder, Type};
///
/// let mut g = Builder::new();
/// let [a, b, c] = g.parameters([Type::I64; 3]);
/// let product = g.mul(a, b);
/// let sum = g.add(product, c);
/// assert_eq!(g.mul(a, b), product);
/// assert_eq!(g.finish([sum])?.node_count(), 2);
/// # Ok::<(), graph_ir::GraphError>(())
/// ```
#[derive(Debug)]
pub struct Builder {
    graph: Graph,
    block: BlockId,
    /// The blocks that open regions interrupted.
    outer_blocks: Vec<BlockId>,
    interner: Interner,
    mistake: Option<GraphError>,
}

impl Builder {
    /// Starts an empty graph, in its entry block.
    #[must_use]
    pub fn new() -> Self {
        Self::from(Graph::new())
    }

    /// The graph so far.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// Sets the graph's results, and gives the graph or the first mistake.
    pub fn finish(
        mut self,
        results: impl IntoIterator<Item = NodeId>,
    ) -> Result<Graph, GraphError> {
        if let Some(mistake) = self.mistake {
            return Err(mistake);
        }
        if !self.outer_blocks.is_empty() {
            return Err(GraphError::UnbalancedRegions);
        }
        self.graph.set_results(self.graph.root(), &Vec::from_iter(results))?;
        Ok(self.graph)
    }

    /// Adds a node of any type to the current block, or finds an equal pure one there.
    ///
    /// A node is only found again if each of its data fields is `Data`, or `Eq` and `Hash`.
    pub fn push(&mut self, node: impl GraphNode) -> NodeId {
        match self.interner.find(&self.graph, self.block, &node) {
            Ok(equal) => equal,
            Err(vacancy) => {
                let id = self.push_distinct(node);
                self.interner.remember(vacancy, id);
                id
            }
        }
    }

    /// Adds a node that is never merged with an equal one, such as a buffer to write in place.
    pub fn push_distinct(&mut self, node: impl GraphNode) -> NodeId {
        let edges = node.schema().class().edges();
        let may_overwrite = edges.iter().any(|edge| edge.access() == Access::InPlace)
            || regions_in(&node).next().is_some();
        let outcome = self.graph.append(self.block, node);
        if may_overwrite && self.graph.has_overwrites() {
            // The same inputs no longer mean the same result.
            self.interner.forget(&self.graph);
        }
        self.keep(outcome).unwrap_or(NodeId::INVALID)
    }

    /// Adds a parameter to the current block.
    pub fn parameter(&mut self, ty: Type) -> NodeId {
        self.block_parameter(self.block, ty)
    }

    /// Adds several parameters to the current block.
    pub fn parameters<const N: usize>(&mut self, types: [Type; N]) -> [NodeId; N] {
        types.map(|ty| self.parameter(ty))
    }

    /// Adds a parameter to any block.
    pub fn block_parameter(&mut self, block: BlockId, ty: Type) -> NodeId {
        let outcome = self.graph.add_parameter(block, ty);
        self.keep(outcome).unwrap_or(NodeId::INVALID)
    }

    /// Makes a block in the current region. It joins the layout at its first [`Builder::switch_to`].
    pub fn block(&mut self, parameters: impl IntoIterator<Item = Type>) -> BlockId {
        let block = self.graph.new_block(self.current_region());
        for ty in parameters {
            self.block_parameter(block, ty);
        }
        block
    }

    /// Goes on at the end of `block`. Enter a block after those that dominate it.
    pub fn switch_to(&mut self, block: BlockId) {
        if self.keep(self.graph.require_block(block)).is_some() {
            self.graph.lay_out(block);
            self.block = block;
        }
    }

    /// The block that nodes are added to.
    pub fn current_block(&self) -> BlockId {
        self.block
    }

    /// Builds a region for a node to own. Values enter it only through its parameters.
    pub fn region<const N: usize, R: IntoIterator<Item = NodeId>>(
        &mut self,
        parameters: [Type; N],
        body: impl FnOnce(&mut Self, [NodeId; N]) -> R,
    ) -> RegionId {
        self.begin_region();
        let parameters = self.parameters(parameters);
        let results = body(self, parameters);
        self.end_region(results)
    }

    /// Starts a region, and goes on in its entry block.
    pub fn begin_region(&mut self) {
        let region = self.graph.add_region();
        let entry = self.graph.new_block(region);
        self.outer_blocks.push(self.block);
        self.switch_to(entry);
    }

    /// Sets the results of the innermost open region, and goes on where it began.
    pub fn end_region(&mut self, results: impl IntoIterator<Item = NodeId>) -> RegionId {
        let region = self.current_region();
        let outcome =
            self.outer_blocks.pop().ok_or(GraphError::UnbalancedRegions).and_then(|outer| {
                self.block = outer;
                self.graph.set_results(region, &Vec::from_iter(results))
            });
        self.keep(outcome);
        region
    }

    /// See [`Graph::set_name`].
    pub fn set_name(&mut self, name: impl Into<String>) {
        self.graph.set_name(name);
    }

    /// See [`Graph::set_label`].
    pub fn set_label(&mut self, id: NodeId, label: impl Into<String>) {
        let outcome = self.graph.set_label(id, label);
        self.keep(outcome);
    }

    /// See [`Graph::order`].
    pub fn order(&mut self, first: NodeId, second: NodeId) {
        let outcome = self.graph.order(first, second);
        self.keep(outcome);
    }

    /// See [`Graph::raise_effect`].
    pub fn raise_effect(&mut self, node: NodeId, effect: Effect) {
        let outcome = self.graph.raise_effect(node, effect);
        self.keep(outcome);
    }

    fn current_region(&self) -> RegionId {
        self.graph.require_block(self.block).unwrap_or(RegionId::INVALID)
    }

    fn keep<T>(&mut self, outcome: Result<T, GraphError>) -> Option<T> {
        outcome.map_err(|error| self.mistake.get_or_insert(error)).ok()
    }
}

impl Default for Builder {
    fn default() -> Self {
        Self::new()
    }
}

impl From<Graph> for Builder {
    /// Goes on at the end of the graph's last block. Nodes that it already has are not reused.
    fn from(graph: Graph) -> Self {
        let block = graph.blocks(graph.root()).last().copied().unwrap_or(BlockId::INVALID);
        Self {
            graph,
            block,
            outer_blocks: Vec::new(),
            interner: Interner::default(),
            mistake: None,
        }
    }
}
