//! The model of the ready nodes agrees with `graph-ir`'s interpreter, on witnesses for each class.

use graph_ir::nodes::*;
use graph_ir::{Graph, Interpreter, NodeId, RunError, Value};
use match_runtime::{Backend, match_backend, match_rule};
use match_verify::graph::{Ready, canonical};
use match_verify::{Difference, Inputs, Machine, Model, State, Term, Terms};

const MEMORY: usize = 20;

/// Its rules only make the verifier build witnesses, which are then run both ways.
struct Oracle;

#[match_backend]
impl Backend for Oracle {
    type Ir = Graph;
    type Value = u8;

    fn parameter(&mut self, _: &Graph, _: NodeId) -> Option<u8> {
        Some(0)
    }

    fn fallback(&mut self, graph: &Graph, node: NodeId, _: &[u8]) -> Result<Vec<u8>, Self::Error> {
        Ok(graph.results_of(node).map(|_| 0).collect())
    }
}

macro_rules! witnesses {
    ($($class:ident)*) => {
        $(#[match_rule($class)])*
        fn any(_: &mut Oracle, graph: &Graph, root_id: NodeId) -> Vec<u8> {
            graph.results_of(root_id).map(|_| 0).collect()
        }
    };
}

witnesses! {
    Const FConst Add Sub Mul DivS DivU RemS RemU And Or Xor Shl ShrS ShrU Rotl Rotr Cmp Select
    Clz Ctz Popcnt Wrap Extend Bitcast Load Store Jump Branch Switch Return Trap If Invoke
    FAdd FSub FMul FDiv FMin FMax FCopysign FCmp FNeg FAbs FSqrt FCeil FFloor FTrunc FNearest
    Promote Demote FloatToInt FloatToIntSat IntToFloat
}

impl Machine for Oracle {
    type Backend = Self;
    type Code = &'static str;

    fn backend(&self, _: &Graph) -> Self {
        Self
    }

    fn finish(&self, _: Self, _: Vec<u8>) -> Result<&'static str, String> {
        Ok("its model")
    }

    fn execute(
        &self,
        graph: &Graph,
        _: &&str,
        inputs: &mut Inputs,
    ) -> Option<Result<(), Difference>> {
        let parameters = graph.parameters(graph.entry());
        let types = Vec::from_iter(parameters.iter().map(|&id| graph.type_of(id).unwrap()));
        let widths = Vec::from_iter(types.iter().map(|&ty| Width::of(ty).bits()));
        while let Some(bits) = inputs.draw(&widths) {
            let value = |(&ty, &bits)| Value::from_bits(ty, bits as u64).unwrap();
            let arguments = Vec::from_iter(types.iter().zip(&bits).map(value));
            if let Some((interpreted, modelled)) = disagreement(graph, &arguments) {
                return Some(Err(Difference::new(format!("{arguments:?}"), interpreted, modelled)));
            }
        }
        Some(Ok(()))
    }
}

fn disagreement(graph: &Graph, arguments: &[Value]) -> Option<(String, String)> {
    let terms = Terms::new();
    let mut state = State::new(&terms);
    let is_access =
        |id| graph.get::<LoadNode>(id).is_some() || graph.get::<StoreNode>(id).is_some();
    let size = if graph.all_nodes().any(is_access) { MEMORY } else { 0 };
    let memory = Vec::from_iter((0..size).map(|nth| (nth * 73 + 150) as u8));
    for (address, &byte) in (0..).zip(&memory) {
        state.store(state.constant(64, address), state.constant(8, byte));
    }
    state.set("the size of memory", state.constant(64, size as u64));
    for (&id, &value) in graph.parameters(graph.entry()).iter().zip(arguments) {
        state.set(&format!("%{}", graph.label(id).unwrap()), constant(&state, value));
    }
    let results = Ready.run(graph, &mut state).unwrap();
    let mut interpreter = Interpreter::new(memory);
    let outcome = interpreter.run(graph, arguments);
    let agrees = match &outcome {
        Ok(values) => {
            let seen = |&value: &Value| match constant(&state, value) {
                float if value.ty().is_float() => canonical(float).value(),
                integer => integer.value(),
            };
            values.iter().map(seen).eq(results.iter().map(|result| result.value()))
        }
        Err(RunError::Trap(code)) => state.has_trapped(&code.to_string()).value() == Some(1),
        // A leaf has grown into a call.
        Err(_) => return None,
    };
    let byte = |address: usize| state.load(state.constant(64, address as u64), 1).value();
    let same_memory =
        (0..size).map(byte).eq(interpreter.memory().iter().map(|&it| Some(it.into())));
    let codes = [
        TrapCode::OutOfBounds,
        TrapCode::DivisionByZero,
        TrapCode::IntegerOverflow,
        TrapCode::InvalidConversion,
    ];
    let has_trapped =
        codes.iter().any(|code| state.has_trapped(&code.to_string()).value() != Some(0));
    (!agrees || !same_memory || (outcome.is_ok() && has_trapped))
        .then(|| (format!("{outcome:?}"), format!("{results:?}")))
}

fn constant<'t>(state: &State<'t>, value: Value) -> Term<'t> {
    state.constant(Width::of(value.ty()).bits(), value.bits())
}

#[test]
#[ignore = "slow"]
fn the_model_agrees_with_the_interpreter() {
    crate::quick().with_effort(16).lowering(&Ready, &Oracle).assert_verified();
}
