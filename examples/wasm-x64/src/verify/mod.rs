//! Verifies every rule against the meaning of the nodes that it covers.
//!
//! `graphs` models the front end's graphs, and `x86` the instructions on integers and bits. Code
//! that has others, such as float arithmetic and calls, is run against wasmi in `execute`.
//! `processor` checks the model of x86 against this machine.

mod execute;
mod graphs;
mod processor;
mod wat;
mod x86;

use std::sync::LazyLock;

use graph_ir::Graph;
use graph_ir::nodes::ReturnNode;
use match_verify::{Difference, Inputs, Machine, State, Term, Verdict, Verifier};

use crate::machine::{Emitter, allocate};
use crate::x64::{Features, Function, Reg};
use crate::{Module, X64};
use graphs::Graphs;

/// The globals, tables and functions that every witness may use.
static MODULE: LazyLock<Module> =
    LazyLock::new(|| Module::new(wat::module(&Default::default()).as_bytes()).unwrap());

struct X86;

impl Machine for X86 {
    type Backend = X64<'static>;
    type Code = Function;

    /// The verifier puts a rule before all others, so extensions hide no plain rule.
    fn backend(&self, graph: &Graph) -> X64<'static> {
        X64::new(&MODULE, graph, Features::V3)
    }

    /// The encoder refuses the operands that x86 does not have.
    fn finish(&self, backend: X64<'static>, _: Vec<Reg>) -> Result<Function, String> {
        let function = backend.finish();
        let mut allocated = function.clone();
        let encoded = allocate(&mut allocated, false)
            .and_then(|()| Emitter::new(&MODULE).function(wat::WITNESS, &allocated));
        encoded.map(|()| function).map_err(|error| error.to_string())
    }

    fn run<'t>(
        &self,
        graph: &Graph,
        code: &Function,
        state: &mut State<'t>,
    ) -> Option<Vec<Term<'t>>> {
        let types = |ids: &[_]| Vec::from_iter(ids.iter().filter_map(|&id| graph.type_of(id)));
        let values = match_verify::graph::parameters(graph, state);
        let arguments =
            Vec::from_iter(types(graph.parameters(graph.entry())).into_iter().zip(values));
        let exit = graph.all_nodes().find_map(|id| graph.get::<ReturnNode>(id));
        x86::run(code, &arguments, &exit.map(|exit| types(&exit.values)).unwrap_or_default(), state)
    }

    fn execute(
        &self,
        graph: &Graph,
        code: &Function,
        inputs: &mut Inputs,
    ) -> Option<Result<(), Difference>> {
        execute::compare(graph, code, inputs)
    }
}

#[test]
#[ignore = "needs z3"]
fn every_rule_is_verified() {
    let effort = if cfg!(debug_assertions) { 100 } else { 1000 };
    let report = Verifier::new().with_effort(effort).lowering(&Graphs, &X86);
    println!("{report}");
    report.assert_verified();
    let proved = report.count(Verdict::Proved) + report.count(Verdict::ProvedOnWitnesses);
    assert!(proved >= 70, "only {proved} rules are proved: is `z3` on the `PATH`?");
}

#[test]
fn no_rule_fails_on_a_few_witnesses() {
    let report = Verifier::new().without_solver().with_effort(16).lowering(&Graphs, &X86);
    assert!(report.wrong().count() == 0 && report.count(Verdict::Tested) >= 90, "{report}");
}
