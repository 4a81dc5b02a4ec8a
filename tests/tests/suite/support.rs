//! Backends whose values are the text of what they emitted, and small graphs for them.

use std::cell::Cell;
use std::convert::Infallible;

use match_runtime::{Backend, Effect, Ir, Node, RuleSet, Schedule, Strategy};
use match_tests::toy::{Graph, Id, Op};

/// Declares a [`Logging`] backend. It calls a parameter `p0`, and its fallback writes `Add(p0, p1)`.
macro_rules! backend {
    ($name:ident) => {
        $crate::support::backend!($name, match_tests::toy::Graph);
    };
    ($name:ident, $graph:ty) => {
        #[derive(Default)]
        struct $name(Vec<String>);

        impl $crate::support::Logging for $name {
            fn lines(&mut self) -> &mut Vec<String> {
                &mut self.0
            }
        }

        #[match_runtime::match_backend]
        impl match_runtime::Backend for $name {
            type Ir = $graph;
            type Value = String;

            fn parameter(
                &mut self,
                graph: &$graph,
                id: <$graph as match_runtime::Ir>::Id,
            ) -> Option<String> {
                Some(format!("p{}", match_runtime::Ir::index(graph, id)))
            }

            fn fallback(
                &mut self,
                graph: &$graph,
                id: <$graph as match_runtime::Ir>::Id,
                inputs: &[String],
            ) -> Result<Vec<String>, std::convert::Infallible> {
                Ok($crate::support::Logging::emit_node(self, graph, id, inputs))
            }
        }
    };
}

pub(crate) use backend;

pub trait Logging: Backend<Value = String, Error = Infallible> + Default {
    fn lines(&mut self) -> &mut Vec<String>;

    fn emit(&mut self, line: String) -> String {
        self.lines().push(line.clone());
        line
    }

    /// A node without inputs is not logged.
    fn emit_node<I: Ir>(&mut self, graph: &I, id: I::Id, inputs: &[String]) -> Vec<String> {
        let name = graph.node(id).unwrap().class().name();
        let first = match inputs {
            [] => name.to_owned(),
            _ => self.emit(format!("{name}({})", inputs.join(", "))),
        };
        vec![first.clone(), first + ".1"]
    }

    /// The lines that were emitted, and the values of the outputs.
    fn lower_by(strategy: Strategy, graph: &Self::Ir) -> (Vec<String>, Vec<String>) {
        let (rules, mut backend) = (RuleSet::<Self>::new().unwrap(), Self::default());
        let outputs = rules.with_strategy(strategy).lower(graph, &mut backend).unwrap();
        (std::mem::take(backend.lines()), outputs)
    }

    fn code(graph: &Self::Ir) -> Vec<String> {
        Self::lower_by(Strategy::Greedy, graph).0
    }

    fn outputs(graph: &Self::Ir) -> String {
        Self::lower_by(Strategy::Greedy, graph).1.join("; ")
    }
}

/// A graph of `N` parameters and what `build` adds. What that returns is the output.
pub fn graph<const N: usize>(build: impl FnOnce(&mut Graph, [Id; N]) -> Id) -> Graph {
    let (mut graph, parameters) = Graph::with_parameters();
    let output = build(&mut graph, parameters);
    graph.outputs.push(output);
    graph
}

/// `p0 + value`
pub fn plus(value: i64) -> Graph {
    graph(|g, [x]| {
        let k = g.int(value);
        g.add(x, k)
    })
}

/// `p0 * p1 + p2`, with the product at place 3.
pub fn multiply_add() -> Graph {
    graph(|g, [a, b, c]| {
        let product = g.mul(a, b);
        g.add(product, c)
    })
}

/// The least that an IR can be: an id is a place in the list, and the last node is the output.
pub struct List<N>(pub Vec<N>);

impl<N: Node<usize> + 'static> Ir for List<N> {
    type Id = usize;
    type Node<'a> = &'a N;

    fn index(&self, id: usize) -> usize {
        id
    }

    fn node(&self, id: usize) -> Option<&N> {
        self.0.get(id)
    }

    fn schedule(&self, schedule: &mut Schedule<usize>) {
        schedule.nodes(0..self.0.len());
        schedule.outputs([self.0.len() - 1]);
    }
}

/// Counts how often a node is looked up, which measures work without a clock.
pub struct Counted {
    graph: Graph,
    pub lookups: Cell<usize>,
}

impl From<Graph> for Counted {
    fn from(graph: Graph) -> Self {
        Self { graph, lookups: Cell::new(0) }
    }
}

impl Ir for Counted {
    type Id = Id;
    type Node<'a> = &'a Op;

    fn index(&self, id: Id) -> usize {
        self.graph.index(id)
    }

    fn node(&self, id: Id) -> Option<&Op> {
        self.lookups.update(|count| count + 1);
        self.graph.node(id)
    }

    fn schedule(&self, schedule: &mut Schedule<Id>) {
        self.graph.schedule(schedule);
    }

    fn effect(&self, node: Id) -> Effect {
        self.graph.effect(node)
    }
}
