//! Runs a graph on terms: its blocks, regions and calls. Both arms of a branch are run.

use graph_ir::nodes::*;
use graph_ir::{BlockId, Graph, NodeId, RegionId};
use match_runtime::{Ir, Node};

use super::{canonical, float, meaning};
use crate::{State, Term};

/// How many blocks one run may enter. It bounds the recursion, and ends a loop.
const MAX_BLOCKS: usize = 64;

type Terms<'t> = Vec<Term<'t>>;

/// The inputs that stand for the graph's parameters.
pub fn parameters<'t>(graph: &Graph, state: &State<'t>) -> Vec<Term<'t>> {
    let input = |&id: &NodeId| {
        let name = graph.label(id).map_or_else(|| id.to_string(), |label| format!("%{label}"));
        state.get(&name, graph.type_of(id).map_or(64, |ty| Width::of(ty).bits()))
    };
    graph.parameters(graph.entry()).iter().map(input).collect()
}

/// What [`Ready`](super::Ready) runs, for a graph that also has nodes of your own.
///
/// `own` sees each node first, with the values of its inputs. It returns the node's results, or
/// `None` to leave it to the ready model.
pub fn run_with<'t>(
    graph: &Graph,
    state: &mut State<'t>,
    mut own: impl FnMut(NodeId, &[Term<'t>], &mut State<'t>) -> Option<Vec<Term<'t>>>,
) -> Option<Vec<Term<'t>>> {
    let values = vec![None; graph.id_bound()];
    let mut run = Run { graph, own: &mut own, values, blocks: 0, calls: 0 };
    run.block(graph.entry(), &parameters(graph, state), state)
}

type Own<'a, 't> = &'a mut dyn FnMut(NodeId, &[Term<'t>], &mut State<'t>) -> Option<Terms<'t>>;

struct Run<'a, 't> {
    graph: &'a Graph,
    own: Own<'a, 't>,
    values: Vec<Option<Term<'t>>>,
    blocks: usize,
    calls: usize,
}

impl<'t> Run<'_, 't> {
    /// The results of the block's region. A path that traps has none.
    fn block(
        &mut self,
        block: BlockId,
        arguments: &[Term<'t>],
        state: &mut State<'t>,
    ) -> Option<Terms<'t>> {
        let (graph, region) = (self.graph, self.graph.region_of_block(block)?);
        self.blocks = Some(self.blocks + 1).filter(|&blocks| blocks <= MAX_BLOCKS)?;
        self.bind(graph.parameters(block).iter().copied(), arguments);
        for id in graph.nodes(block) {
            let inputs = self.read(graph.inputs(id))?;
            if graph.get::<ReturnNode>(id).is_some() {
                return self.leave(region, graph.inputs(id));
            }
            if graph.node(id)?.class().is_terminator() {
                return self.terminator(id, &inputs, state);
            }
            let results =
                (self.own)(id, &inputs, state).or_else(|| self.ready(id, &inputs, state))?;
            self.bind(graph.results_of(id), &results);
        }
        self.leave(region, graph.region_results(region))
    }

    fn bind(&mut self, ids: impl Iterator<Item = NodeId>, values: &[Term<'t>]) {
        ids.zip(values).for_each(|(id, &value)| self.values[id.index()] = Some(value));
    }

    fn read(&self, ids: impl Iterator<Item = NodeId>) -> Option<Terms<'t>> {
        ids.map(|id| *self.values.get(id.index())?).collect()
    }

    fn leave(&self, region: RegionId, ids: impl Iterator<Item = NodeId>) -> Option<Terms<'t>> {
        let result = |id: NodeId| {
            let is_float = region == self.graph.root() && self.graph.type_of(id)?.is_float();
            self.values[id.index()].map(|value| if is_float { canonical(value) } else { value })
        };
        ids.map(result).collect()
    }

    fn terminator(
        &mut self,
        id: NodeId,
        inputs: &[Term<'t>],
        state: &mut State<'t>,
    ) -> Option<Terms<'t>> {
        let graph = self.graph;
        if let Some(jump) = graph.get::<JumpNode>(id) {
            self.block(jump.target, inputs, state)
        } else if let Some(branch) = graph.get::<BranchNode>(id) {
            let (is_zero, (then, other)) =
                (inputs[0].is(0), inputs[1..].split_at(branch.then_args.len()));
            self.arms(
                [(!is_zero, branch.then_block, then), (is_zero, branch.else_block, other)],
                state,
            )
        } else if let Some(switch) = graph.get::<SwitchNode>(id) {
            let (index, arguments) = (inputs[0], &inputs[1..]);
            let cases =
                (0..).zip(&switch.cases).map(|(nth, &case)| (index.is(nth), case, arguments));
            let is_past = !index.lt_u(index.constant(switch.cases.len() as i128));
            self.arms(cases.chain([(is_past, switch.default, arguments)]), state)
        } else {
            meaning::trap_if(state, state.constant(1, 1), graph.get::<TrapNode>(id)?.code);
            Some(Vec::new())
        }
    }

    /// Runs blocks of whose conditions exactly one holds.
    fn arms<'v>(
        &mut self,
        arms: impl IntoIterator<Item = (Term<'t>, BlockId, &'v [Term<'t>])>,
        state: &mut State<'t>,
    ) -> Option<Terms<'t>>
    where
        't: 'v,
    {
        let mut merged = Vec::new();
        for (condition, block, arguments) in arms {
            let results = state.only_if(condition, |state| self.block(block, arguments, state))?;
            merged.extend(results.iter().skip(merged.len()));
            merged
                .iter_mut()
                .zip(results)
                .for_each(|(old, new)| *old = condition.select(new, *old));
        }
        Some(merged)
    }

    fn ready(
        &mut self,
        id: NodeId,
        inputs: &[Term<'t>],
        state: &mut State<'t>,
    ) -> Option<Terms<'t>> {
        let graph = self.graph;
        // A node of the user's may have the name of a ready one.
        if !graph.class(id)?.module().starts_with("graph_ir::nodes::") {
            return None;
        }
        let entry = |region| graph.blocks(region).first().copied();
        if let Some(node) = graph.get::<IfNode>(id) {
            let (is_zero, then, other) =
                (inputs[0].is(0), entry(node.then_region)?, entry(node.else_region)?);
            return self
                .arms([(!is_zero, then, &inputs[1..]), (is_zero, other, &inputs[1..])], state);
        } else if let Some(node) = graph.get::<InvokeNode>(id) {
            return self.block(entry(node.body)?, inputs, state);
        }
        self.hide_nans(id, inputs, state);
        if let Some(call) = graph.get::<CallNode>(id) {
            self.call(id, state.constant(32, call.function), inputs, state)
        } else if graph.get::<CallIndirectNode>(id).is_some() {
            let callee = inputs[0].unsigned(64);
            meaning::trap_if(state, !callee.extract(32, 32).is(0), TrapCode::OutOfBounds);
            self.call(id, callee.extract(0, 32), &inputs[1..], state)
        } else {
            let computed = meaning::results(graph, id, inputs, state);
            computed.or_else(|| Some(vec![float::result(graph, id, inputs, state)?]))
        }
    }

    /// Arithmetic may give any quiet NaN, so a run in which the bits of one show has no one outcome.
    fn hide_nans(&self, id: NodeId, inputs: &[Term<'t>], state: &mut State<'t>) {
        let name = |id| self.graph.class(id).map_or("", |class| class.name());
        let first_shown = match name(id) {
            "Bitcast" | "Call" | "CallIndirect" => 0,
            "Store" | "FCopysign" => 1,
            _ => return,
        };
        for (input, &value) in self.graph.inputs(id).zip(inputs).skip(first_shown) {
            let (mut open, mut is_computed) = (vec![input], false);
            while let Some(source) = open.pop() {
                is_computed |= float::arithmetic(name(source)).is_some();
                if matches!(name(source), "FNeg" | "FAbs" | "FCopysign" | "Select") {
                    open.extend(self.graph.inputs(source));
                }
            }
            if is_computed && self.graph.type_of(input).is_some_and(|ty| ty.is_float()) {
                state.assume(!float::is_nan(value));
            }
        }
    }

    /// The callee sees any byte of memory and writes any other, which shows a moved access.
    fn call(
        &mut self,
        id: NodeId,
        callee: Term<'t>,
        arguments: &[Term<'t>],
        state: &mut State<'t>,
    ) -> Option<Terms<'t>> {
        self.calls += 1;
        let name = |part: &str| format!("{part} of call {}", self.calls);
        state.set(&name("the callee"), callee);
        for (nth, &argument) in arguments.iter().enumerate() {
            state.set(&name(&format!("argument {nth}")), argument);
        }
        state.set(&name("the byte read"), state.load(state.get(&name("the source"), 64), 1));
        state.store(state.get(&name("the target"), 64), state.get(&name("the byte written"), 8));
        let result = |(nth, result)| {
            Some(state.get(
                &name(&format!("result {nth}")),
                Width::of(self.graph.type_of(result)?).bits(),
            ))
        };
        self.graph.results_of(id).enumerate().map(result).collect()
    }
}
