//! Which values may be the same buffer, and what each input does to its buffer.
//!
//! Aliases are merged for good, so two values that may flow into one result or block parameter
//! count as one buffer. Regions are finished before their owners, which so see what happens to
//! each parameter before it is merged with the argument.

use match_runtime::{Access, NodeClass};
use rustc_hash::FxHashMap;

use crate::graph::{CONDITION, WalkEvent};
use crate::nodes::ReturnNode;
use crate::{Graph, Input, NodeId, RegionId};

pub struct Aliases<'g> {
    graph: &'g Graph,
    /// A union-find forest, whose roots have no entry and are where the buffers come from.
    sources: FxHashMap<NodeId, NodeId>,
    /// For each owner of a finished region: its `condition`, if it is a loop.
    conditions: FxHashMap<NodeId, Option<RegionId>>,
    /// The inputs that read or write, in program order with a node after its regions.
    pub touches: Vec<(Input, Access)>,
    /// For each open region: the values that its own nodes touch, and those that it gives.
    open: Vec<Activity>,
    /// For each finished region whose owner is not: what it does to each parameter, and gives.
    finished: FxHashMap<RegionId, (Vec<Access>, Exits)>,
}

/// The values that a region may give, each with the number of the result.
type Exits = Vec<(usize, NodeId)>;

#[derive(Default)]
struct Activity {
    touched: Vec<(NodeId, Access)>,
    exits: Exits,
}

impl<'g> Aliases<'g> {
    pub fn new(graph: &'g Graph, steps: impl Iterator<Item = WalkEvent>) -> Self {
        let (sources, conditions, finished) = Default::default();
        let (touches, open) = (Vec::new(), vec![Activity::default()]);
        let mut aliases = Self { graph, sources, conditions, touches, open, finished };
        for step in steps {
            match step {
                WalkEvent::BeginRegion(_) => aliases.open.push(Activity::default()),
                WalkEvent::EndRegion(region) => aliases.finish_region(region),
                WalkEvent::EndNode(node) => aliases.finish_node(node),
                WalkEvent::Block(_) | WalkEvent::Node(_) => {}
            }
        }
        aliases
    }

    /// The value that stands for the buffer of `value`.
    pub fn buffer(&mut self, mut value: NodeId) -> NodeId {
        while let Some(&parent) = self.sources.get(&value) {
            let Some(&grandparent) = self.sources.get(&parent) else { return parent };
            self.sources.insert(value, grandparent);
            value = grandparent;
        }
        value
    }

    /// For each id that stands for a buffer: whether anything writes it.
    pub fn written_buffers(&mut self) -> Vec<bool> {
        let mut is_written = vec![false; self.graph.id_bound()];
        for index in 0..self.touches.len() {
            let (input, access) = self.touches[index];
            is_written[self.buffer(input.value).index()] |= access == Access::InPlace;
        }
        is_written
    }

    fn merge(&mut self, alias: NodeId, source: NodeId) {
        let (alias, source) = (self.buffer(alias), self.buffer(source));
        if alias != source {
            self.sources.insert(alias, source);
        }
    }

    fn finish_region(&mut self, region: RegionId) {
        let graph = self.graph;
        let Activity { touched, mut exits } = self.open.pop().unwrap_or_default();
        exits.extend(graph.region_results(region).enumerate());
        let parameters = graph.region_parameters(region);
        let condition = graph.owner(region).and_then(|owner| {
            *self.conditions.entry(owner).or_insert_with(|| {
                Some(graph.owned_regions(owner).find(|(field, _)| field.name() == CONDITION)?.1)
            })
        });
        match condition {
            Some(condition) if condition == region => exits.clear(),
            // The body of a loop: what it gives is what it takes next.
            Some(_) => exits.iter().for_each(|&(index, value)| {
                parameters.get(index).into_iter().for_each(|&next| self.merge(value, next));
            }),
            None => {}
        }
        let mut strongest = FxHashMap::default();
        for (value, access) in touched {
            let known = strongest.entry(self.buffer(value)).or_insert(access);
            *known = stronger(*known, access);
        }
        let access = |&id| strongest.get(&self.buffer(id)).copied().unwrap_or(Access::Ignorable);
        let accesses = parameters.iter().map(access).collect();
        self.finished.insert(region, (accesses, exits));
    }

    fn finish_node(&mut self, node: NodeId) {
        let graph = self.graph;
        let Some(class) = graph.class(node) else { return };
        let edges: Vec<Input> = graph.edges(node).collect();
        self.merge_results(class, &edges);
        let passed = self.pass_arguments(node, &edges);
        let Some(activity) = self.open.last_mut() else { return };
        if let Some(exit) = graph.get::<ReturnNode>(node) {
            return activity.exits.extend(exit.values.iter().copied().enumerate());
        }
        for (edge, passed) in edges.into_iter().zip(passed) {
            let is_view = class.view_of().is_some() && class.view_of() == edge.field.slot();
            let access = match edge.field.access() {
                Access::ReadOnly if is_view => Access::Ignorable,
                Access::InPlace => Access::InPlace,
                declared => passed.unwrap_or(declared),
            };
            if access != Access::Ignorable {
                activity.touched.push((edge.value, access));
                self.touches.push((edge, access));
            }
        }
    }

    /// A view is its input, and the results of an in-place node are its in-place inputs in order.
    fn merge_results(&mut self, class: &NodeClass, edges: &[Input]) {
        let is_source = |edge: &&Input| match class.view_of() {
            Some(slot) => edge.field.slot() == Some(slot),
            None => edge.field.access() == Access::InPlace,
        };
        let results = edges.first().map(|edge| self.graph.results_of(edge.node));
        for (result, edge) in results.into_iter().flatten().zip(edges.iter().filter(is_source)) {
            self.merge(result, edge.value);
        }
    }

    /// Follows the inputs that become parameters, and says what happens to each of those.
    fn pass_arguments(&mut self, node: NodeId, edges: &[Input]) -> Vec<Option<Access>> {
        let graph = self.graph;
        let mut passed = vec![None; edges.len()];
        for (field, block) in graph.targets(node) {
            for (position, &id) in
                graph.argument_positions(node, field).zip(graph.parameters(block))
            {
                self.merge(id, edges[position].value);
                passed[position] = Some(Access::Ignorable);
            }
        }
        for (field, region) in graph.owned_regions(node) {
            let (accesses, exits) = self.finished.remove(&region).unwrap_or_default();
            let parameters = graph.region_parameters(region).iter().zip(accesses);
            for (position, (&id, access)) in graph.argument_positions(node, field).zip(parameters) {
                self.merge(id, edges[position].value);
                passed[position] = Some(stronger(passed[position].unwrap_or(access), access));
            }
            for (index, value) in exits {
                if index < graph.results_of(node).len() {
                    self.merge(node.result(index), value);
                }
            }
        }
        passed
    }
}

pub fn stronger(a: Access, b: Access) -> Access {
    if a == Access::InPlace || b == Access::Ignorable { a } else { b }
}
