//! A small graph of which only some things are known. It stands for all graphs that agree with it.

use super::case::{Case, Key};
use super::values::Values;
use crate::node::NodeClass;
use crate::rule::Edge;

pub(super) const ROOT: usize = 0;

/// One value.
#[derive(Clone, Debug, Default)]
pub(super) struct Vertex {
    /// What its node may be. Empty if nothing is known.
    pub cases: Vec<Case>,
    /// Which result of the node it is.
    pub result: u8,
    pub inputs: Vec<(Edge, usize)>,
    /// Whether something outside the symbolic graph is known to use it.
    pub has_other_user: bool,
    /// The vertex that it has turned out to be.
    pub merged_into: Option<usize>,
}

impl Vertex {
    pub fn classes(&self) -> impl Iterator<Item = &'static NodeClass> {
        self.cases.iter().map(|case| case.class)
    }
}

/// A question that has different answers within one symbolic graph.
#[derive(Clone, Debug)]
pub(super) enum Split {
    /// Which of its cases a vertex is.
    Cases(usize),
    /// Whether a field of a vertex with one case lies in a set.
    Limit(usize, Key, Values),
}

#[derive(Clone, Debug)]
pub(super) struct SymbolicGraph {
    pub vertices: Vec<Vertex>,
    /// Whether it is a whole graph, whose unknown values are parameters.
    pub is_whole: bool,
}

impl SymbolicGraph {
    pub fn rooted_at(cases: Vec<Case>) -> Self {
        Self { vertices: vec![Vertex { cases, ..Vertex::default() }], is_whole: false }
    }

    pub fn resolve(&self, mut vertex: usize) -> usize {
        while let Some(next) = self.vertices[vertex].merged_into {
            vertex = next;
        }
        vertex
    }

    pub fn inputs(&self, owner: usize) -> impl Iterator<Item = (Edge, usize)> {
        self.vertices[owner].inputs.iter().map(|&(edge, input)| (edge, self.resolve(input)))
    }

    pub fn input(&self, owner: usize, wanted: Edge) -> Option<usize> {
        self.inputs(owner).find(|&(edge, _)| edge == wanted).map(|(_, input)| input)
    }

    pub fn input_or_new(&mut self, owner: usize, edge: Edge) -> usize {
        self.input(owner, edge).unwrap_or_else(|| {
            let new = self.vertices.len();
            self.vertices.push(Vertex::default());
            self.vertices[owner].inputs.push((edge, new));
            new
        })
    }

    /// The vertices of which a class is known.
    pub fn nodes(&self) -> impl Iterator<Item = usize> {
        (0..self.vertices.len()).filter(|&vertex| !self.vertices[vertex].cases.is_empty())
    }

    /// The owner and edge of each use of `vertex`.
    pub fn uses(&self, vertex: usize) -> impl Iterator<Item = (usize, Edge)> {
        self.nodes().flat_map(move |owner| {
            let edges = self.inputs(owner).filter(move |&(_, input)| input == vertex);
            edges.map(move |(edge, _)| (owner, edge))
        })
    }

    /// Whether no two edges are known to lead to one vertex.
    pub fn is_tree(&self) -> bool {
        let mut seen = vec![false; self.vertices.len()];
        let mut inputs = self.nodes().flat_map(|owner| self.inputs(owner));
        inputs.all(|(_, input)| !std::mem::replace(&mut seen[input], true))
    }

    /// Whether a path of one edge or more leads from `top` to `bottom`.
    pub fn is_above(&self, top: usize, bottom: usize) -> bool {
        let (mut seen, mut stack) = (vec![false; self.vertices.len()], vec![top]);
        while let Some(owner) = stack.pop() {
            let inputs = self.inputs(owner).map(|(_, input)| input);
            stack.extend(inputs.filter(|&input| !std::mem::replace(&mut seen[input], true)));
        }
        seen[bottom]
    }

    /// One symbolic graph for each answer.
    pub fn split(&self, split: &Split) -> Vec<Self> {
        let (vertex, cases) = match split {
            Split::Cases(vertex) => (*vertex, self.vertices[*vertex].cases.clone()),
            Split::Limit(vertex, key, values) => {
                let case = &self.vertices[*vertex].cases[0];
                let halves = [values.complement(), values.clone()];
                (
                    *vertex,
                    halves.iter().filter_map(|half| case.clone().limited(*key, half)).collect(),
                )
            }
        };
        let part = |case| {
            let mut part = self.clone();
            part.vertices[vertex].cases = vec![case];
            part
        };
        cases.into_iter().map(part).collect()
    }

    /// Gives every node, which must have one case, its shortest lists and all its inputs.
    pub fn make_whole(&mut self) {
        self.is_whole = true;
        for owner in Vec::from_iter(self.nodes()) {
            for (slot, field) in (0..).zip(self.vertices[owner].cases[0].class.edges()) {
                let length = if field.is_list() { self.shorten(owner, slot) } else { 1 };
                for index in 0..length {
                    self.input_or_new(owner, Edge { slot, index });
                }
            }
        }
    }

    fn shorten(&mut self, owner: usize, slot: u32) -> u32 {
        let (case, key) = (&mut self.vertices[owner].cases[0], Key::Length(slot));
        let length = case.values(key).small_integer().unwrap_or(0);
        case.limits.retain(|(other, _)| *other != key);
        case.limits.push((key, Values::range(length, length)));
        length as u32
    }
}
