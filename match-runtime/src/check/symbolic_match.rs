//! Matches a pattern in a symbolic graph: always, never, or depending on a [`Split`].

use std::cell::Cell;

use super::case::Case;
use super::grammar::Production;
use super::symbolic_graph::{ROOT, Split, SymbolicGraph};
use crate::node::FieldKind;
use crate::rule::{Edge, Step};

/// The steps that one question may still take. Operand orders and splits are exponential.
pub(super) struct Fuel(Cell<u32>);

impl Fuel {
    pub fn new() -> Self {
        Self(Cell::new(100_000))
    }

    pub fn burn(&self) -> bool {
        self.0.replace(self.0.get().saturating_sub(1)) > 0
    }

    pub fn is_spent(&self) -> bool {
        self.0.get() == 0
    }
}

/// Where a position of a pattern lies in a symbolic graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Occurrence {
    /// `None` for an input that the symbolic graph leaves out.
    pub vertex: Option<usize>,
    /// The owner and the edge that lead here. `None` at the symbolic graph's root.
    pub via: Option<(usize, Edge)>,
}

impl Occurrence {
    pub const ROOT: Self = Self { vertex: Some(ROOT), via: None };

    pub fn input(graph: &SymbolicGraph, owner: usize, edge: Edge) -> Self {
        Self { vertex: graph.input(owner, edge), via: Some((owner, edge)) }
    }
}

/// Whether something holds of all graphs of a symbolic graph, or the question that this depends on.
pub(super) type Answer = Result<bool, Split>;

/// Calls `accept` with each variant that matches at `root`, until it returns true.
pub(super) fn embed(
    production: &Production,
    graph: &SymbolicGraph,
    root: Occurrence,
    fuel: &Fuel,
    accept: &mut dyn FnMut(&[Occurrence]) -> Answer,
) -> Answer {
    let embedding = Embedding { production, graph, fuel };
    // Backtracking would learn this only after every order of the operands between the two names.
    let repeats_in_vain = production.repeats_a_name() && graph.is_tree();
    if repeats_in_vain || !embedding.could_fit(0, root.vertex) {
        return Ok(false);
    }
    embedding.bind(0, &mut vec![root; production.cases.len()], 0, None, accept)
}

struct Embedding<'a> {
    production: &'a Production,
    graph: &'a SymbolicGraph,
    fuel: &'a Fuel,
}

impl Embedding<'_> {
    /// Whether a subpattern may match in some order, repeated names aside.
    fn could_fit(&self, position: usize, vertex: Option<usize>) -> bool {
        let tests = &self.production.cases[position];
        let Some(vertex) = vertex.filter(|_| !tests.is_empty()) else { return tests.is_empty() };
        let (step, known) =
            (&self.production.pattern().steps[position], &self.graph.vertices[vertex]);
        let children_fit = |swaps| {
            self.production.children[position].iter().all(|&child| {
                let edge = self.production.pattern().steps[child].edge_in(swaps);
                self.could_fit(child, self.graph.input(vertex, edge))
            })
        };
        known.result == step.position.result
            && known.cases.iter().any(|case| tests.iter().any(|test| case.meets(test)))
            && self.fuel.burn()
            && (children_fit(0) || (step.swap != 0 && children_fit(step.swap)))
    }

    /// `doubt` is the first question on which the positions so far depend.
    fn bind(
        &self,
        position: usize,
        occurrences: &mut [Occurrence],
        swaps: u64,
        doubt: Option<&Split>,
        accept: &mut dyn FnMut(&[Occurrence]) -> Answer,
    ) -> Answer {
        let steps = &self.production.pattern().steps;
        let Some(step) = steps.get(position) else {
            return doubt.map_or_else(|| accept(occurrences), |split| Err(split.clone()));
        };
        if let Some(owner) = occurrences[step.parent].vertex.filter(|_| position > 0) {
            occurrences[position] = Occurrence::input(self.graph, owner, step.edge_in(swaps));
        }
        let vertex = occurrences[position].vertex;
        let differs =
            |first: u8| vertex.is_none() || occurrences[usize::from(first)].vertex != vertex;
        if step.position.same_as.is_some_and(differs) || !self.could_fit(position, vertex) {
            return Ok(false);
        }
        let Some(vertex) = vertex.filter(|_| step.is_typed()) else {
            return self.bind(position + 1, occurrences, swaps, doubt, accept);
        };
        let test = self
            .test(position, vertex)
            .and_then(|passes| Ok(passes && self.regroups(step, vertex, occurrences)?));
        if matches!(test, Ok(false)) {
            return Ok(false);
        }
        let doubt = doubt.or(test.as_ref().err());
        if self.bind(position + 1, occurrences, swaps, doubt, accept)? {
            return Ok(true);
        }
        match self.can_swap(position, vertex) {
            Ok(false) => Ok(false),
            can => {
                let doubt = doubt.or(can.as_ref().err());
                self.bind(position + 1, occurrences, swaps | step.swap, doubt, accept)
            }
        }
    }

    /// Whether a node has the class and data of its parent, if it must.
    fn regroups(&self, step: &Step, vertex: usize, occurrences: &[Occurrence]) -> Answer {
        let Some(parent) = occurrences[step.parent].vertex.filter(|_| step.is_regrouped) else {
            return Ok(true);
        };
        let [own, above] = [vertex, parent].map(|vertex| &self.graph.vertices[vertex].cases[..]);
        let has_data =
            |case: &Case| case.class.fields().iter().any(|it| it.kind() == FieldKind::Data);
        match (own, above) {
            // A whole graph may choose equal data, unless something limits that.
            ([own], [above]) => Ok(own.class == above.class
                && (!has_data(own)
                    || (self.graph.is_whole && !own.limits_fields() && !above.limits_fields()))),
            ([_], _) => Err(Split::Cases(parent)),
            _ => Err(Split::Cases(vertex)),
        }
    }

    fn test(&self, position: usize, vertex: usize) -> Answer {
        let known = &self.graph.vertices[vertex];
        // The symbolic graph may show the node mirrored, which a pattern without inputs never sees.
        let may_see_otherwise = !self.graph.is_whole
            && !known.inputs.is_empty()
            && self.production.children[position].is_empty();
        let tests = self.production.cases[position].iter().filter(|test| {
            !(may_see_otherwise && test.class.is_mirrored() && test.limits_fields())
        });
        let passes = |case: &Case| {
            tests.clone().any(|test| test.class == case.class && case.broken_limit(test).is_none())
        };
        match known.cases.as_slice() {
            cases if cases.iter().all(passes) => Ok(true),
            [case] => tests
                .filter(|test| case.meets(test))
                .find_map(|test| case.broken_limit(test))
                .map_or(Ok(false), |(key, values)| Err(Split::Limit(vertex, *key, values.clone()))),
            _ => Err(Split::Cases(vertex)),
        }
    }

    /// Which conditions have a mirror is unknown. A whole graph may choose one that has, if
    /// nothing else depends on its fields.
    fn can_swap(&self, position: usize, vertex: usize) -> Answer {
        let step = &self.production.pattern().steps[position];
        let swaps = |case: &&Case| {
            let is_free = !case.limits_fields() && step.position.fields.is_empty();
            case.class.is_commutative()
                || (case.class.is_mirrored() && self.graph.is_whole && is_free)
        };
        let cases = &self.graph.vertices[vertex].cases;
        match cases.iter().filter(swaps).count() {
            count if count == 0 || step.swap == 0 => Ok(false),
            count if count == cases.len() => Ok(true),
            _ => Err(Split::Cases(vertex)),
        }
    }
}

/// Whether all that `graph` stands for passes `holds`, which is asked again after each split.
pub(super) fn holds_throughout(
    graph: SymbolicGraph,
    fuel: &Fuel,
    mut holds: impl FnMut(&SymbolicGraph) -> Answer,
) -> bool {
    let mut parts = vec![graph];
    while let Some(part) = parts.pop() {
        match holds(&part) {
            Ok(true) => {}
            Err(split) if fuel.burn() => parts.extend(part.split(&split).into_iter().rev()),
            _ => return false,
        }
    }
    true
}

/// Whether any of `answers` is yes. A sure one spares the split that another asks for.
pub(super) fn any(answers: impl Iterator<Item = Answer>) -> Answer {
    let mut doubt = None;
    for answer in answers {
        match answer {
            Ok(true) => return Ok(true),
            Ok(false) => {}
            Err(split) => doubt = doubt.or(Some(split)),
        }
    }
    doubt.map_or(Ok(false), Err)
}
