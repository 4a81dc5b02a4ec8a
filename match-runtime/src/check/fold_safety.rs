//! The fold rules, applied to what a match covers and takes in a symbolic graph. Nothing else in
//! `check` knows them.

use super::symbolic_graph::{ROOT, SymbolicGraph};
use super::symbolic_match::Occurrence;
use crate::node::{Effect, FieldKind, NodeClass};
use crate::rule::{Edge, Goal, Rule, Source};
use crate::safety::can_copy;

/// Whether a match may cover a node of `class` that is also computed elsewhere, if its rule says
/// `duplicate` or not.
pub(super) fn may_copy(class: &NodeClass, duplicate: bool) -> bool {
    let owns_regions = || class.fields().iter().any(|field| field.kind() == FieldKind::Region);
    can_copy(class.flags(), duplicate) && !owns_regions()
}

/// A write beside another effect blocks the fold of whichever is scheduled first.
pub(super) fn effects_can_all_sink(graph: &SymbolicGraph) -> bool {
    let inner = graph.nodes().filter(|&node| node != ROOT);
    let effects = inner.map(|node| graph.vertices[node].cases[0].class.effect());
    let effects: Vec<_> = effects.filter(|&effect| effect != Effect::Pure).collect();
    effects.len() < 2 || !effects.contains(&Effect::Writes)
}

/// One edge by which a match covers a node.
#[derive(Clone, Copy, Debug)]
pub(super) struct CoveredEdge {
    pub at: Occurrence,
    pub can_copy: bool,
    /// False for the further edges of a name that is used twice.
    pub runs: bool,
}

/// One edge by which a match takes a value or an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct TakenEdge {
    pub at: Occurrence,
    pub goal: Goal,
    /// The first edge of the same name.
    pub first: Occurrence,
}

#[derive(Clone, Debug, Default)]
pub(super) struct SymbolicFold {
    pub covered: Vec<CoveredEdge>,
    /// In ascending order.
    pub takes: Vec<TakenEdge>,
}

impl SymbolicFold {
    /// That of the rule's own pattern, without its operands.
    pub fn new(rule: &Rule, graph: &SymbolicGraph, occurrences: &[Occurrence]) -> Self {
        let pattern = &rule.pattern;
        let mut fold = Self::default();
        for &position in pattern.covered.iter().filter(|&&p| !pattern.steps[p].is_echo) {
            let can_copy = occurrences[position].vertex.is_some_and(|vertex| {
                graph.vertices[vertex]
                    .classes()
                    .all(|class| may_copy(class, rule.declaration.duplicate))
            });
            fold.covered.extend(pattern.aliases(position).map(|alias| CoveredEdge {
                at: occurrences[alias],
                can_copy,
                runs: alias == position,
            }));
        }
        for (source, goal) in rule.needs() {
            if let Source::One(position) = *source {
                let take = |alias: usize| TakenEdge {
                    at: occurrences[alias],
                    goal,
                    first: occurrences[position],
                };
                fold.takes.extend(pattern.aliases(position).map(take));
            }
            let edges = taken_edges(source, graph, occurrences).into_iter();
            fold.takes.extend(edges.map(|at| TakenEdge { at, goal, first: at }));
        }
        fold.takes.sort_unstable();
        fold
    }

    pub fn operands(&self) -> impl Iterator<Item = &TakenEdge> {
        self.takes.iter().filter(|take| take.goal != Goal::VALUE)
    }

    pub fn follows(&self, via: Option<(usize, Edge)>) -> bool {
        self.covered.iter().any(|edge| edge.at.via == via)
    }

    /// The nodes beneath the root that it may not copy, and so must absorb.
    pub fn uncopyable(&self) -> impl Iterator<Item = usize> {
        let inner = self.covered.iter().filter(|c| c.at.via.is_some() && !c.can_copy);
        inner.filter_map(|edge| edge.at.vertex)
    }

    /// Whether it absorbs the node, if it does all its users and the graph shows every use.
    pub fn absorbs(&self, graph: &SymbolicGraph, vertex: usize) -> bool {
        let runs = self.covered.iter().filter(|c| c.runs && c.at.vertex == Some(vertex));
        let is_pure = graph.vertices[vertex].classes().all(|class| class.effect() == Effect::Pure);
        !graph.vertices[vertex].has_other_user
            && graph.uses(vertex).all(|via| self.follows(Some(via)))
            && self.takes.iter().all(|take| take.at.vertex != Some(vertex))
            && (is_pure || runs.count() == 1)
    }

    /// Whether it absorbs each node that it must, their users, and each node `tied` to one of these.
    pub fn is_safe(&self, graph: &SymbolicGraph, tied: impl Fn(usize, usize) -> bool) -> bool {
        let (mut needed, mut next) = (Vec::from_iter(self.uncopyable()), 0);
        while let Some(&vertex) = needed.get(next) {
            if !self.absorbs(graph, vertex) {
                return false;
            }
            let users = graph.uses(vertex).map(|(user, _)| user);
            for other in users.chain(graph.nodes().filter(|&other| tied(vertex, other))) {
                if other != ROOT && !needed.contains(&other) {
                    needed.push(other);
                }
            }
            next += 1;
        }
        true
    }
}

/// The edges that `source` takes. One past the known elements stands for the rest of a list.
fn taken_edges(
    source: &Source,
    graph: &SymbolicGraph,
    occurrences: &[Occurrence],
) -> Vec<Occurrence> {
    let Source::Edges { position, slots, start } = source else { return Vec::new() };
    let Some(owner) = occurrences[*position].vertex else { return Vec::new() };
    let mut found = Vec::new();
    for &(class, slot) in slots {
        if !graph.vertices[owner].classes().any(|known| known == class) {
            continue;
        }
        let is_list = class.edges()[slot as usize].is_list();
        for index in *start.. {
            let at = Occurrence::input(graph, owner, Edge { slot, index });
            if (at.vertex.is_some() || !graph.is_whole) && !found.contains(&at) {
                found.push(at);
            }
            if !is_list || at.vertex.is_none() {
                break;
            }
        }
    }
    found
}
