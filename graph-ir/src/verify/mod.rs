//! The verifier.

mod cycles;
mod operands;
mod problem;

use std::cell::OnceCell;

use match_runtime::Field;

use crate::flow::Dominators;
use crate::graph::{CONDITION, WalkEvent};
use crate::nodes::{ConstNode, ReturnNode, WhileNode};
use crate::{BlockId, Graph, NodeId, RegionId, Type};
use operands::{INTEGERS, Signature};
pub use problem::{Problem, ProblemKind, Receiver, VerifyError};

impl Graph {
    /// Checks that the graph is well formed, and reports everything that is not.
    pub fn verify(&self) -> Result<(), VerifyError> {
        let mut verifier = Verifier {
            graph: self,
            is_defined: vec![false; self.id_bound()],
            dominators: Dominators::default(),
            components: OnceCell::new(),
            result_types: vec![None; self.region_bound()],
            problems: Vec::new(),
        };
        self.walk(self.root()).for_each(|step| verifier.check(step));
        let problems = verifier.problems;
        if problems.is_empty() { Ok(()) } else { Err(VerifyError { problems }) }
    }
}

/// The types of a list of values, where they are known.
type Types = Vec<Option<Type>>;

struct Verifier<'g> {
    graph: &'g Graph,
    /// Whether the walk has passed each node and parameter.
    is_defined: Vec<bool>,
    dominators: Dominators,
    /// Only needed once an edge points ahead, as one on every cycle does.
    components: OnceCell<Vec<Option<NodeId>>>,
    /// What each region must give: what its owner says, or else what its first exit gives.
    result_types: Vec<Option<Types>>,
    problems: Vec<Problem>,
}

impl Verifier<'_> {
    fn report(&mut self, node: impl Into<Option<NodeId>>, kind: ProblemKind) {
        self.problems.push(Problem { node: node.into(), kind });
    }

    fn check(&mut self, step: WalkEvent) {
        let graph = self.graph;
        match step {
            WalkEvent::BeginRegion(region) if graph.blocks(region).is_empty() => {
                self.report(graph.owner(region), ProblemKind::EmptyRegion(region));
            }
            WalkEvent::BeginRegion(region) => self.dominators.add_region(graph, region),
            WalkEvent::Block(block) => {
                graph.parameters(block).iter().for_each(|id| self.is_defined[id.index()] = true);
                if graph.terminator(block).is_none() && !self.may_run_off(block) {
                    self.report(graph.nodes(block).last(), ProblemKind::MissingTerminator(block));
                }
            }
            WalkEvent::Node(node) => self.check_node(node),
            WalkEvent::EndNode(node) => self.is_defined[node.index()] = true,
            WalkEvent::EndRegion(region) => self.check_region_results(region),
        }
    }

    /// A region's last block may end in its results. A function of several blocks and no results
    /// has more likely lost its `Return`.
    fn may_run_off(&self, block: BlockId) -> bool {
        let graph = self.graph;
        let Some(region) = graph.region_of_block(block) else { return false };
        let blocks = graph.blocks(region);
        blocks.last() == Some(&block)
            && (blocks.len() == 1 || region != graph.root() || graph.results().len() > 0)
    }

    fn check_node(&mut self, node: NodeId) {
        let graph = self.graph;
        let (Some(class), Some(block)) = (graph.class(node), graph.block_of(node)) else { return };
        for value in graph.inputs(node) {
            let problem = self.use_problem(Some(node), block, value);
            problem.into_iter().for_each(|kind| self.report(node, kind));
        }
        for first in graph.ordered_before(node) {
            let problem = self.order_problem(Some(node), block, first);
            problem.into_iter().for_each(|kind| self.report(node, kind));
        }
        if class.is_terminator() && graph.terminator(block) != Some(node) {
            self.report(node, ProblemKind::MisplacedTerminator);
        }
        self.check_operands(node);
        graph.targets(node).for_each(|(field, target)| self.check_target(node, field, target));
        graph
            .owned_regions(node)
            .for_each(|(field, region)| self.check_region(node, field, region));
        if let (Some(exit), Some(region)) = (graph.get::<ReturnNode>(node), graph.region_of(node)) {
            self.check_exit(Some(node), region, &exit.values);
        }
    }

    fn use_problem(
        &self,
        user: Option<NodeId>,
        block: BlockId,
        value: NodeId,
    ) -> Option<ProblemKind> {
        let graph = self.graph;
        let Some(home) =
            graph.block_of(value).filter(|&home| graph.region_of_block(home).is_some())
        else {
            return Some(ProblemKind::Dangling(value));
        };
        if graph.require_value(value).is_err() {
            return Some(ProblemKind::NotAValue(value));
        }
        let problem = self.order_problem(user, block, value);
        let may_be_dominance = matches!(problem, None | Some(ProblemKind::OutOfOrder(_)));
        if may_be_dominance && home != block && !self.dominators.dominates(home, block) {
            return Some(ProblemKind::NotDominated(value));
        }
        problem
    }

    fn order_problem(
        &self,
        user: Option<NodeId>,
        block: BlockId,
        id: NodeId,
    ) -> Option<ProblemKind> {
        let graph = self.graph;
        if graph.region_of(id) != graph.region_of_block(block) {
            return Some(ProblemKind::CrossesRegion(id));
        }
        let definition = graph.producer(id).unwrap_or(id);
        if self.is_defined[definition.index()] {
            return None;
        }
        let components = self.components.get_or_init(|| cycles::components(graph));
        let is_cycle =
            user.is_some_and(|user| components[user.index()] == components[definition.index()]);
        Some(if is_cycle { ProblemKind::Cycle(id) } else { ProblemKind::OutOfOrder(id) })
    }

    fn check_operands(&mut self, node: NodeId) {
        let signature = Signature::of(self.graph, node);
        if let Some(ty) = signature.unsupported {
            return self.report(node, ProblemKind::UnsupportedType(ty));
        }
        for (value, allowed) in self.graph.inputs(node).zip(signature.inputs) {
            self.check_type(Some(node), Receiver::Inputs, value, allowed);
        }
        let is_wrong = |k: &&ConstNode| ConstNode::new(k.ty, k.value).value != k.value;
        if let Some(&ConstNode { value, .. }) = self.graph.get(node).filter(is_wrong) {
            self.report(node, ProblemKind::NotSignExtended(value));
        }
    }

    /// An empty `allowed` allows any type.
    fn check_type(
        &mut self,
        node: Option<NodeId>,
        receiver: Receiver,
        value: NodeId,
        allowed: &[Type],
    ) {
        let wrong = self.graph.type_of(value).filter(|found| !allowed.contains(found));
        if let (Some(found), Some(&expected)) = (wrong, allowed.first()) {
            self.report(node, ProblemKind::WrongType { receiver, value, expected, found });
        }
    }

    fn check_target(&mut self, node: NodeId, field: &Field, target: BlockId) {
        let graph = self.graph;
        if graph.region_of_block(target) != graph.region_of(node) {
            self.report(node, ProblemKind::UnknownTarget(target));
        } else if graph.class(node).is_some_and(|class| class.is_terminator()) {
            let expected = self.types(graph.parameters(target).iter().copied());
            self.check_values(
                Some(node),
                Receiver::Block(target),
                graph.arguments(node, field),
                &expected,
            );
        }
    }

    fn check_region(&mut self, owner: NodeId, field: &Field, region: RegionId) {
        let graph = self.graph;
        let parameters = self.types(graph.region_parameters(region).iter().copied());
        let receiver = Receiver::Region(region);
        let fits =
            self.check_values(Some(owner), receiver, graph.arguments(owner, field), &parameters);
        let is_condition = field.name() == CONDITION;
        if fits && !is_condition && graph.get::<WhileNode>(owner).is_some() {
            // The body's results go round again.
            self.check_values(Some(owner), receiver, graph.results_of(owner), &parameters);
        }
        let results = if is_condition { vec![None] } else { self.types(graph.results_of(owner)) };
        self.result_types[region.index()] = Some(results);
    }

    fn check_region_results(&mut self, region: RegionId) {
        let graph = self.graph;
        let (owner, Some(&last)) = (graph.owner(region), graph.blocks(region).last()) else {
            return;
        };
        let results: Vec<_> = graph.region_results(region).collect();
        for &value in &results {
            let problem = self.use_problem(None, last, value);
            problem.into_iter().for_each(|kind| self.report(owner, kind));
        }
        if graph.terminator(last).is_none() && self.may_run_off(last) {
            self.check_exit(owner, region, &results);
        }
    }

    fn check_exit(&mut self, node: Option<NodeId>, region: RegionId, values: &[NodeId]) {
        let as_loop = self.graph.owner(region).and_then(|id| self.graph.get::<WhileNode>(id));
        if let (Some(_), &[value]) = (as_loop.filter(|owner| owner.condition == region), values) {
            self.check_type(node, Receiver::Results(region), value, INTEGERS);
        }
        let values = values.iter().copied();
        let expected = self.result_types[region.index()].take();
        let expected = expected.unwrap_or_else(|| self.types(values.clone()));
        self.check_values(node, Receiver::Results(region), values, &expected);
        self.result_types[region.index()] = Some(expected);
    }

    fn types(&self, values: impl Iterator<Item = NodeId>) -> Types {
        values.map(|value| self.graph.type_of(value)).collect()
    }

    /// Says whether the values fit.
    fn check_values(
        &mut self,
        node: Option<NodeId>,
        receiver: Receiver,
        values: impl ExactSizeIterator<Item = NodeId>,
        types: &[Option<Type>],
    ) -> bool {
        let (before, expected, found) = (self.problems.len(), types.len(), values.len());
        if expected != found {
            self.report(node, ProblemKind::WrongArity { receiver, expected, found });
            return false;
        }
        for (value, expected) in values.zip(types) {
            self.check_type(node, receiver, value, expected.as_slice());
        }
        self.problems.len() == before
    }
}
