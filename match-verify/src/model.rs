//! What a user tells the verifier: how to build and run their IR, and their target's code.

use std::fmt::Display;

use match_runtime::{Backend, Ir, Node};

use crate::{Difference, Inputs, State, Term, Witness};

pub(crate) type IdOf<M> = <<M as Model>::Ir as Ir>::Id;

/// How to build a node of each class, and what a graph means.
pub trait Model {
    /// The graph. Its default is empty.
    type Ir: Ir + Default;

    /// The type of a value, or `()` if there is only one.
    type Type: Copy + PartialEq + 'static;

    /// Every type that a value can have.
    const TYPES: &'static [Self::Type];

    /// Adds a run-time input. `name` is unique in the graph.
    ///
    /// If that is a node, put it before all others: a rule with `at` needs its operands early.
    fn parameter(&self, graph: &mut Self::Ir, ty: Self::Type, name: &str) -> Option<IdOf<Self>>;

    /// Adds a node of the class with this name, whose result has the type `ty`. `None` if there is
    /// no such node.
    ///
    /// Take its edges and its data from `witness`, and add it to [`Witness::graph`]. A node
    /// without a result may use `ty` as it likes.
    fn node(
        &self,
        class: &str,
        ty: Self::Type,
        witness: &mut Witness<'_, Self::Ir, Self::Type>,
    ) -> Option<IdOf<Self>>;

    /// Makes `outputs` the results of the graph. `None` if the graph cannot have them.
    fn finish(&self, graph: &mut Self::Ir, outputs: &[IdOf<Self>]) -> Option<()>;

    /// Interprets the graph on terms, and returns its results. `None` if an operation has no model.
    fn run<'t>(&self, graph: &Self::Ir, state: &mut State<'t>) -> Option<Vec<Term<'t>>>;

    /// The graph as text, for a report.
    fn show(&self, graph: &Self::Ir) -> String;

    /// The ids of a node's results. The default serves nodes with one result or none.
    fn results(&self, graph: &Self::Ir, node: IdOf<Self>) -> Vec<IdOf<Self>> {
        let has_result = graph.node(node).is_some_and(|node| node.class().results() != Some(0));
        Vec::from_iter(has_result.then_some(node))
    }

    /// Says what is malformed in the graph. A rewrite that leaves it so is wrong.
    ///
    /// # Errors
    ///
    /// The default finds nothing.
    fn check(&self, _graph: &Self::Ir) -> Result<(), String> {
        Ok(())
    }
}

/// How to lower a graph, and what the code means or how to run it.
pub trait Machine {
    /// The type that the rules belong to.
    type Backend: Backend;

    /// What the rules emit for one graph. A report prints it.
    type Code: Display;

    /// A backend that is ready to lower `graph`.
    fn backend(&self, graph: &<Self::Backend as Backend>::Ir) -> Self::Backend;

    /// The code that `backend` has emitted, given the values of the graph's outputs.
    ///
    /// # Errors
    ///
    /// If the code is malformed, which makes the rule wrong.
    fn finish(
        &self,
        backend: Self::Backend,
        outputs: Vec<<Self::Backend as Backend>::Value>,
    ) -> Result<Self::Code, String>;

    /// Interprets the code on terms, as [`Model::run`] does the graph, and with the same names for
    /// inputs and traps. `None` if an instruction has no model.
    fn run<'t>(
        &self,
        _graph: &<Self::Backend as Backend>::Ir,
        _code: &Self::Code,
        _state: &mut State<'t>,
    ) -> Option<Vec<Term<'t>>> {
        None
    }

    /// Where either side has no model: runs the code on `inputs`, and compares it with an oracle
    /// of your own. `None` if it cannot be run.
    fn execute(
        &self,
        _graph: &<Self::Backend as Backend>::Ir,
        _code: &Self::Code,
        _inputs: &mut Inputs,
    ) -> Option<Result<(), Difference>> {
        None
    }
}
