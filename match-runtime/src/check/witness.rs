//! Prints a whole symbolic graph in the syntax of patterns.

use std::fmt;

use super::case::Key;
use super::symbolic_graph::{ROOT, SymbolicGraph};
use crate::rule::Edge;

impl fmt::Display for SymbolicGraph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut printer = Printer { graph: self, named: Vec::new() };
        f.write_str(&printer.value(ROOT))?;
        let mut shared = self.nodes().filter(|&node| self.vertices[node].has_other_user);
        shared.try_for_each(|node| write!(f, ", with another user of {}", printer.name(node)))
    }
}

struct Printer<'a> {
    graph: &'a SymbolicGraph,
    /// The parameters and shared nodes, in the order of their names.
    named: Vec<usize>,
}

impl Printer<'_> {
    fn value(&mut self, vertex: usize) -> String {
        let known = &self.graph.vertices[vertex];
        let Some(case) = known.cases.first().filter(|_| !self.named.contains(&vertex)) else {
            return self.name(vertex);
        };
        let mut text = case.class.name().to_owned();
        let fields = case.limits.iter().filter_map(|(key, values)| match key {
            Key::Field(name) => Some(format!("{name}: {}", values.example()?)),
            Key::Length(_) => None,
        });
        let fields: Vec<_> = fields.collect();
        if !fields.is_empty() {
            text += &format!("{{{}}}", fields.join(", "));
        }
        if known.result > 0 {
            text += &format!(".{}", known.result);
        }
        if known.has_other_user || self.graph.uses(vertex).count() > 1 {
            text += &format!("={}", self.name(vertex));
        }
        for (slot, field) in (0..).zip(case.class.inputs()) {
            let graph = self.graph;
            let inputs = (0..).map_while(|index| graph.input(vertex, Edge { slot, index }));
            let inputs = inputs.map(|input| self.value(input)).collect::<Vec<_>>().join(" ");
            text += &if field.is_list() { format!(" [{inputs}]") } else { format!(" {inputs}") };
        }
        if case.class.inputs().is_empty() { text } else { format!("({text})") }
    }

    fn name(&mut self, vertex: usize) -> String {
        let number = self.named.iter().position(|&other| other == vertex).unwrap_or_else(|| {
            self.named.push(vertex);
            self.named.len() - 1
        });
        ('a'..='z').nth(number).map_or_else(|| format!("v{number}"), String::from)
    }
}
