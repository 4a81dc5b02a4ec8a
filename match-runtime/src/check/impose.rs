//! Narrows a sketch to the graphs in which a pattern matches.

use super::case::Case;
use super::embed::Fuel;
use super::grammar::Production;
use super::sketch::{ROOT, Sketch, Vertex};

/// How many operand orders of one pattern are followed up.
const MAX_ORDERS: usize = 16;

impl Sketch {
    /// All graphs that `production` matches, with each node's inputs in the order that it sees.
    pub fn of(production: &Production) -> Option<Self> {
        Self::rooted_at(Vec::new()).impose(production, ROOT, &Fuel::new()).into_iter().next()
    }

    /// A sketch for each operand order in which `production` could match at `root`.
    pub fn impose(&self, production: &Production, root: usize, fuel: &Fuel) -> Vec<Self> {
        let mut imposition = Imposition { production, fuel, found: Vec::new() };
        if imposition.could_fit(self, 0, Some(root)) {
            let mut vertices = vec![root; production.cases.len()];
            imposition.bind(self.clone(), 0, &mut vertices, 0);
        }
        imposition.found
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

struct Imposition<'a> {
    production: &'a Production,
    fuel: &'a Fuel,
    found: Vec<Sketch>,
}

impl Imposition<'_> {
    /// Whether the classes of a subpattern agree with the sketch in some order.
    fn could_fit(&self, sketch: &Sketch, position: usize, vertex: Option<usize>) -> bool {
        let tests = &self.production.cases[position];
        let Some(vertex) = vertex.filter(|_| !tests.is_empty()) else { return true };
        let cases = &sketch.vertices[vertex].cases;
        let swap = self.production.pattern().steps[position].swap;
        cases.is_empty()
            || (self.fuel.burn()
                && cases.iter().any(|case| tests.iter().any(|test| case.meets(test)))
                && (self.children_could_fit(sketch, position, vertex, 0)
                    || (swap != 0 && self.children_could_fit(sketch, position, vertex, swap))))
    }

    fn children_could_fit(
        &self,
        sketch: &Sketch,
        position: usize,
        owner: usize,
        swaps: u64,
    ) -> bool {
        self.production.children[position].iter().all(|&child| {
            let edge = self.production.pattern().steps[child].edge_in(swaps);
            self.could_fit(sketch, child, sketch.input(owner, edge))
        })
    }

    fn bind(&mut self, mut sketch: Sketch, position: usize, vertices: &mut [usize], swaps: u64) {
        let Some(step) = self.production.pattern().steps.get(position) else {
            if sketch.nodes().all(|node| !sketch.is_above(node, node)) {
                self.found.push(sketch);
            }
            return;
        };
        if step.position.rest {
            return self.bind(sketch, position + 1, vertices, swaps);
        }
        let Some(vertex) = self.place(&mut sketch, position, vertices, swaps) else { return };
        let can_swap = step.swap != 0 && !sketch.vertices[vertex].inputs.is_empty();
        let swapped = can_swap.then(|| sketch.clone());
        if self.children_could_fit(&sketch, position, vertex, swaps) {
            self.bind(sketch, position + 1, vertices, swaps);
        }
        let Some(mut sketch) = swapped.filter(|_| self.found.len() < MAX_ORDERS) else { return };
        let cases = &mut sketch.vertices[vertex].cases;
        cases.retain(|case| case.class.is_commutative() || case.class.is_mirrored());
        if !cases.is_empty()
            && self.children_could_fit(&sketch, position, vertex, swaps | step.swap)
        {
            self.bind(sketch, position + 1, vertices, swaps | step.swap);
        }
    }

    /// Finds or adds the vertex of `position`, and narrows it.
    fn place(
        &self,
        sketch: &mut Sketch,
        position: usize,
        vertices: &mut [usize],
        swaps: u64,
    ) -> Option<usize> {
        let step = &self.production.pattern().steps[position];
        self.fuel.burn().then_some(())?;
        if position > 0 {
            let owner = sketch.resolve(vertices[step.parent]);
            vertices[position] = sketch.input_or_new(owner, step.edge_in(swaps));
        }
        if let Some(first) = step.position.same_as {
            sketch.merge(vertices[usize::from(first)], vertices[position])?;
        }
        let vertex = sketch.resolve(vertices[position]);
        sketch.narrow(vertex, &self.production.cases[position], step.position.result)?;
        Some(vertex)
    }
}
