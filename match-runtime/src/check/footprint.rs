//! What a match covers and takes in a sketch, which is all that fold safety depends on.

use super::embed::Spot;
use super::sketch::{ROOT, Sketch, Vertex};
use crate::node::Effect;
use crate::rule::{Edge, Goal, Rule, Source};

/// One edge by which a match covers a node.
#[derive(Clone, Copy, Debug)]
pub(super) struct Covering {
    pub spot: Spot,
    pub can_copy: bool,
    /// False for the further edges of a name that is used twice.
    pub runs: bool,
}

/// One edge by which a match takes a value or an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Take {
    pub spot: Spot,
    pub goal: Goal,
    /// The first edge of the same name.
    pub first: Spot,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Footprint {
    pub coverings: Vec<Covering>,
    /// In ascending order.
    pub takes: Vec<Take>,
}

impl Footprint {
    /// That of the rule's own pattern, without its operands.
    pub fn new(rule: &Rule, sketch: &Sketch, spots: &[Spot]) -> Self {
        let pattern = &rule.pattern;
        let mut footprint = Self::default();
        for &position in pattern.covered.iter().filter(|&&p| !pattern.steps[p].is_echo) {
            let can_copy = spots[position]
                .vertex
                .is_some_and(|vertex| can_copy(rule, &sketch.vertices[vertex]));
            footprint.coverings.extend(pattern.aliases(position).map(|alias| Covering {
                spot: spots[alias],
                can_copy,
                runs: alias == position,
            }));
        }
        for (source, goal) in rule.needs() {
            if let Source::One(position) = *source {
                let take = |alias: usize| Take { spot: spots[alias], goal, first: spots[position] };
                footprint.takes.extend(pattern.aliases(position).map(take));
            }
            let edges = edge_spots(source, sketch, spots).into_iter();
            footprint.takes.extend(edges.map(|spot| Take { spot, goal, first: spot }));
        }
        footprint.takes.sort_unstable();
        footprint
    }

    pub fn operands(&self) -> impl Iterator<Item = &Take> {
        self.takes.iter().filter(|take| take.goal != Goal::VALUE)
    }

    pub fn follows(&self, via: Option<(usize, Edge)>) -> bool {
        self.coverings.iter().any(|covering| covering.spot.via == via)
    }

    /// The nodes beneath the root that it may not copy, and so must absorb.
    pub fn uncopyable(&self) -> impl Iterator<Item = usize> {
        let inner = self.coverings.iter().filter(|c| c.spot.via.is_some() && !c.can_copy);
        inner.filter_map(|covering| covering.spot.vertex)
    }

    /// Whether it absorbs the node, if it does all its users and the sketch shows every use.
    pub fn absorbs(&self, sketch: &Sketch, vertex: usize) -> bool {
        let runs = self.coverings.iter().filter(|c| c.runs && c.spot.vertex == Some(vertex));
        let is_pure = sketch.vertices[vertex].classes().all(|class| class.effect() == Effect::Pure);
        !sketch.vertices[vertex].has_other_user
            && sketch.uses(vertex).all(|via| self.follows(Some(via)))
            && self.takes.iter().all(|take| take.spot.vertex != Some(vertex))
            && (is_pure || runs.count() == 1)
    }

    /// Whether it absorbs each node that it must, their users, and each node `tied` to one of these.
    pub fn is_safe(&self, sketch: &Sketch, tied: impl Fn(usize, usize) -> bool) -> bool {
        let (mut needed, mut next) = (Vec::from_iter(self.uncopyable()), 0);
        while let Some(&vertex) = needed.get(next) {
            if !self.absorbs(sketch, vertex) {
                return false;
            }
            let users = sketch.uses(vertex).map(|(user, _)| user);
            for other in users.chain(sketch.nodes().filter(|&other| tied(vertex, other))) {
                if other != ROOT && !needed.contains(&other) {
                    needed.push(other);
                }
            }
            next += 1;
        }
        true
    }
}

fn can_copy(rule: &Rule, vertex: &Vertex) -> bool {
    vertex.classes().all(|class| {
        class.is_shareable() || (rule.declaration.duplicate && class.effect() == Effect::Pure)
    })
}

/// The edges that `source` takes. One past the known elements stands for the rest of a list.
fn edge_spots(source: &Source, sketch: &Sketch, spots: &[Spot]) -> Vec<Spot> {
    let Source::Edges { position, slots, start } = source else { return Vec::new() };
    let Some(owner) = spots[*position].vertex else { return Vec::new() };
    let mut found = Vec::new();
    for &(class, slot) in slots {
        if !sketch.vertices[owner].classes().any(|known| known == class) {
            continue;
        }
        let is_list = class.edges()[slot as usize].is_list();
        for index in *start.. {
            let spot = Spot::input(sketch, owner, Edge { slot, index });
            if (spot.vertex.is_some() || !sketch.is_whole) && !found.contains(&spot) {
                found.push(spot);
            }
            if !is_list || spot.vertex.is_none() {
                break;
            }
        }
    }
    found
}
