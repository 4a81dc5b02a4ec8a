//! The model of `graph-ir`'s ready nodes, with the semantics of WebAssembly.
//!
//! For a graph with nodes of your own, write a [`Model`] that handles those and leaves the rest to
//! [`Ready`] and [`run_with`].

mod build;
mod float;
mod meaning;
mod run;

use graph_ir::{Graph, NodeId, Type};
use match_runtime::Backend;

use crate::{Model, Report, State, Term, Verifier, Witness};
pub use float::canonical;
pub use meaning::check_bounds;
pub use run::{parameters, run_with};

/// Verifies rewrites of ready nodes, with the settings of [`Verifier::new`].
pub fn rewrites<B: Backend<Ir = Graph, Value = NodeId>>(backend: impl Fn() -> B) -> Report {
    Verifier::new().rewrites(&Ready, backend)
}

/// The model of every ready node but `While`.
///
/// A trap's name is the text of its `TrapCode`. A call may read and write memory, and only calls
/// with the same callee and arguments are alike. Float arithmetic has no formula, so rules that
/// change it are tested.
#[derive(Clone, Copy, Debug, Default)]
pub struct Ready;

impl Model for Ready {
    type Ir = Graph;
    type Type = Type;

    const TYPES: &'static [Type] = &[Type::I32, Type::I64, Type::F32, Type::F64];

    fn parameter(&self, graph: &mut Graph, ty: Type, name: &str) -> Option<NodeId> {
        let id = graph.add_parameter(graph.entry(), ty).ok()?;
        graph.set_label(id, name).ok().map(|()| id)
    }

    fn node(
        &self,
        class: &str,
        ty: Type,
        witness: &mut Witness<'_, Graph, Type>,
    ) -> Option<NodeId> {
        build::node(class, ty, witness)
    }

    fn finish(&self, graph: &mut Graph, outputs: &[NodeId]) -> Option<()> {
        match graph.terminator(graph.entry()) {
            Some(_) if outputs.is_empty() => Some(()),
            Some(_) => build::return_also(graph, outputs),
            None => graph.set_results(graph.root(), outputs).ok(),
        }
    }

    fn run<'t>(&self, graph: &Graph, state: &mut State<'t>) -> Option<Vec<Term<'t>>> {
        run_with(graph, state, |_, _, _| None)
    }

    /// Graph text in which the parameters go by the names of their inputs.
    fn show(&self, graph: &Graph) -> String {
        let mut text = graph.to_string();
        for &id in graph.parameters(graph.entry()) {
            let Some(label) = graph.label(id) else { continue };
            text = text.replace(&format!("{id} \"{label}\""), &format!("%{label}"));
            for end in [',', ')', ']'] {
                text = text.replace(&format!("{id}{end}"), &format!("%{label}{end}"));
            }
        }
        text
    }

    fn results(&self, graph: &Graph, node: NodeId) -> Vec<NodeId> {
        graph.results_of(node).collect()
    }

    fn check(&self, graph: &Graph) -> Result<(), String> {
        graph.verify().map_err(|error| error.to_string())
    }
}
