//! A piece of a graph that stands apart from any graph. Copying and parsing both make one, so
//! that whatever can go wrong does so before a graph is touched.

use match_runtime::reflect::{BoxedNode, Reflect};
use match_runtime::{Effect, FieldKind};
use rustc_hash::FxHashMap;

use crate::graph::Place;
use crate::{BlockId, Graph, GraphError, NodeId, RegionId, Type};

/// Its ids are its own. Those that it uses without defining them are the target graph's.
#[derive(Default)]
pub(crate) struct Fragment {
    /// In program order, with a node after its regions.
    pub items: Vec<Item>,
    pub orderings: Vec<(NodeId, NodeId)>,
    pub labels: Vec<(NodeId, String)>,
}

pub(crate) enum Item {
    BeginRegion(RegionId),
    Block(BlockId, Vec<(NodeId, Type)>),
    /// `ids` names each id that the node takes up.
    Node {
        ids: Vec<NodeId>,
        node: BoxedNode,
        raised: Option<Effect>,
    },
    EndRegion(RegionId, Vec<NodeId>),
}

/// What the ids of one graph or fragment stand for in another. The rest stand for themselves.
#[derive(Default)]
pub(crate) struct Renaming {
    pub values: FxHashMap<NodeId, NodeId>,
    pub blocks: FxHashMap<BlockId, BlockId>,
    pub regions: FxHashMap<RegionId, RegionId>,
}

impl Renaming {
    pub fn value(&self, id: NodeId) -> NodeId {
        self.values.get(&id).copied().unwrap_or(id)
    }

    pub fn block(&self, id: BlockId) -> BlockId {
        self.blocks.get(&id).copied().unwrap_or(id)
    }

    pub fn region(&self, id: RegionId) -> RegionId {
        self.regions.get(&id).copied().unwrap_or(id)
    }

    fn apply(&self, node: &mut dyn Reflect) {
        node.visit_edges_mut(&mut |id| {
            if let Some(id) = id.downcast_mut() {
                *id = self.value(*id);
            }
        });
        for (index, field) in node.schema().class().fields().iter().enumerate() {
            match field.kind() {
                FieldKind::Data => map_items(node, index, |block| self.block(block)),
                FieldKind::Region => map_items(node, index, |region| self.region(region)),
                _ => {}
            }
        }
    }
}

fn map_items<T: Copy + 'static>(node: &mut dyn Reflect, field: usize, map: impl Fn(T) -> T) {
    for index in 0.. {
        let Some(item) = node.item_mut(field, index) else { break };
        *item = map(*item);
    }
}

impl Fragment {
    /// A new graph whose root is the fragment's outermost region.
    pub fn into_graph(self, name: String) -> Result<Graph, GraphError> {
        let (mut graph, mut renaming) = (Graph::without_blocks(), Renaming::default());
        graph.set_name(name);
        if let Some(&Item::BeginRegion(outermost)) = self.items.first() {
            renaming.regions.insert(outermost, graph.root());
        }
        self.add_to(&mut graph, None, renaming)?;
        Ok(graph)
    }

    /// `place` is where the fragment goes if it is a node.
    pub fn add_to(
        self,
        graph: &mut Graph,
        place: Option<Place>,
        mut renaming: Renaming,
    ) -> Result<Renaming, GraphError> {
        self.allocate(graph, &mut renaming)?;
        let (mut place, mut outer_places) = (place, Vec::new());
        for item in self.items {
            match item {
                Item::BeginRegion(_) => outer_places.push(place),
                Item::Block(block, _) => place = Some(Place::end_of(renaming.block(block))),
                Item::Node { ids, mut node, raised } => {
                    let (id, Some(place)) = (renaming.value(ids[0]), place) else { continue };
                    renaming.apply(&mut *node);
                    graph.define(id, place, node);
                    raised.map(|effect| graph.raise_effect(id, effect)).transpose()?;
                }
                Item::EndRegion(region, mut results) => {
                    results.iter_mut().for_each(|id| *id = renaming.value(*id));
                    graph.define_region_results(renaming.region(region), &results);
                    place = outer_places.pop().flatten();
                }
            }
        }
        for (first, second) in self.orderings {
            graph.add_ordering(renaming.value(first), renaming.value(second));
        }
        for (id, label) in self.labels {
            graph.set_label(renaming.value(id), label)?;
        }
        Ok(renaming)
    }

    /// Gives everything its new id first, since a node may name what comes after it.
    fn allocate(&self, graph: &mut Graph, renaming: &mut Renaming) -> Result<(), GraphError> {
        let mut open = Vec::new();
        for item in &self.items {
            match item {
                Item::BeginRegion(region) => {
                    open.push(
                        *renaming.regions.entry(*region).or_insert_with(|| graph.add_region()),
                    );
                }
                Item::Block(block, parameters) => {
                    let new = graph.add_block(open.last().copied().unwrap_or(RegionId::INVALID))?;
                    renaming.blocks.insert(*block, new);
                    for &(id, ty) in parameters {
                        renaming.values.insert(id, graph.add_parameter(new, ty)?);
                    }
                }
                Item::Node { ids, .. } => {
                    let new = (graph.reserve(ids.len())?.index()..).map(NodeId::from_index);
                    renaming.values.extend(ids.iter().copied().zip(new));
                }
                Item::EndRegion(..) => drop(open.pop()),
            }
        }
        Ok(())
    }
}
