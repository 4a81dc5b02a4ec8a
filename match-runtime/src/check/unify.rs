//! Narrows a symbolic graph to the graphs in which a pattern matches.

use super::case::Case;
use super::grammar::Production;
use super::symbolic_graph::{ROOT, SymbolicGraph, Vertex};
use super::symbolic_match::Fuel;

/// How many operand orders of one pattern are followed up.
const MAX_ORDERS: usize = 16;

impl SymbolicGraph {
    /// All graphs that `production` matches, with each node's inputs in the order that it sees.
    pub fn of(production: &Production) -> Option<Self> {
        Self::rooted_at(Vec::new()).unify(production, ROOT, &Fuel::new()).into_iter().next()
    }

    /// A symbolic graph for each operand order in which `production` could match at `root`.
    pub fn unify(&self, production: &Production, root: usize, fuel: &Fuel) -> Vec<Self> {
        let mut unifier = Unifier { production, fuel, found: Vec::new() };
        if unifier.could_fit(self, 0, Some(root)) {
            let mut vertices = vec![root; production.cases.len()];
            unifier.bind(self.clone(), 0, &mut vertices, 0);
        }
        unifier.found
    }

    fn narrow(&mut self, vertex: usize, cases: &[Case], result: u8) -> Option<()> {
        let known = &mut self.vertices[vertex];
        if known.cases.is_empty() {
            (known.cases, known.result) = (cases.to_vec(), result);
        } else if !cases.is_empty() {
            let pairs = known.cases.iter().flat_map(|a| cases.iter().map(move |b| (a, b)));
            known.cases = pairs.filter_map(|(a, b)| a.intersection(b)).collect();
            return (!known.cases.is_empty() && known.result == result).then_some(());
        }
        Some(())
    }

    fn merge(&mut self, kept: usize, gone: usize) -> Option<()> {
        let (kept, gone) = (self.resolve(kept), self.resolve(gone));
        if kept == gone {
            return Some(());
        }
        if self.is_above(kept, gone) || self.is_above(gone, kept) {
            return None;
        }
        let forward = Vertex { merged_into: Some(kept), ..Vertex::default() };
        let Vertex { cases, result, inputs, .. } =
            std::mem::replace(&mut self.vertices[gone], forward);
        self.narrow(kept, &cases, result)?;
        let (shared, own): (Vec<_>, Vec<_>) =
            inputs.into_iter().partition(|&(edge, _)| self.input(kept, edge).is_some());
        self.vertices[kept].inputs.extend(own);
        shared.into_iter().try_for_each(|(edge, input)| self.merge(self.input(kept, edge)?, input))
    }
}

struct Unifier<'a> {
    production: &'a Production,
    fuel: &'a Fuel,
    found: Vec<SymbolicGraph>,
}

impl Unifier<'_> {
    /// Whether the classes of a subpattern agree with the symbolic graph in some order.
    fn could_fit(&self, graph: &SymbolicGraph, position: usize, vertex: Option<usize>) -> bool {
        let tests = &self.production.cases[position];
        let Some(vertex) = vertex.filter(|_| !tests.is_empty()) else { return true };
        let cases = &graph.vertices[vertex].cases;
        let swap = self.production.pattern().steps[position].swap;
        cases.is_empty()
            || (self.fuel.burn()
                && cases.iter().any(|case| tests.iter().any(|test| case.meets(test)))
                && (self.children_could_fit(graph, position, vertex, 0)
                    || (swap != 0 && self.children_could_fit(graph, position, vertex, swap))))
    }

    fn children_could_fit(
        &self,
        graph: &SymbolicGraph,
        position: usize,
        owner: usize,
        swaps: u64,
    ) -> bool {
        self.production.children[position].iter().all(|&child| {
            let edge = self.production.pattern().steps[child].edge_in(swaps);
            self.could_fit(graph, child, graph.input(owner, edge))
        })
    }

    fn bind(
        &mut self,
        mut graph: SymbolicGraph,
        position: usize,
        vertices: &mut [usize],
        swaps: u64,
    ) {
        let Some(step) = self.production.pattern().steps.get(position) else {
            if graph.nodes().all(|node| !graph.is_above(node, node)) {
                self.found.push(graph);
            }
            return;
        };
        if step.position.rest {
            return self.bind(graph, position + 1, vertices, swaps);
        }
        let Some(vertex) = self.place(&mut graph, position, vertices, swaps) else { return };
        let can_swap = step.swap != 0 && !graph.vertices[vertex].inputs.is_empty();
        let swapped = can_swap.then(|| graph.clone());
        if self.children_could_fit(&graph, position, vertex, swaps) {
            self.bind(graph, position + 1, vertices, swaps);
        }
        let Some(mut graph) = swapped.filter(|_| self.found.len() < MAX_ORDERS) else { return };
        let cases = &mut graph.vertices[vertex].cases;
        cases.retain(|case| case.class.is_commutative() || case.class.is_mirrored());
        if !cases.is_empty() && self.children_could_fit(&graph, position, vertex, swaps | step.swap)
        {
            self.bind(graph, position + 1, vertices, swaps | step.swap);
        }
    }

    /// Finds or adds the vertex of `position`, and narrows it.
    fn place(
        &self,
        graph: &mut SymbolicGraph,
        position: usize,
        vertices: &mut [usize],
        swaps: u64,
    ) -> Option<usize> {
        let step = &self.production.pattern().steps[position];
        self.fuel.burn().then_some(())?;
        if position > 0 {
            let owner = graph.resolve(vertices[step.parent]);
            vertices[position] = graph.input_or_new(owner, step.edge_in(swaps));
        }
        if let Some(first) = step.position.same_as {
            graph.merge(vertices[usize::from(first)], vertices[position])?;
        }
        let vertex = graph.resolve(vertices[position]);
        graph.narrow(vertex, &self.production.cases[position], step.position.result)?;
        Some(vertex)
    }
}
