//! A pattern's position table, resolved against the classes that it names.
//!
//! Commutative variants arise here, and are never listed: each position that may swap its inputs
//! has one bit, and the variants are the values of those bits. The first position has the highest
//! bit, so that counting up gives the order in which variants are tried.

use super::declaration::{Argument, Position};
use crate::ir::Ir;
use crate::node::{Node, NodeClass};

/// The macro refuses larger patterns.
pub(crate) const MAX_POSITIONS: usize = 128;

/// With more swaps than this, a pattern's variants are searched rather than expanded.
const MAX_EXPANDED_SWAPS: usize = 4;

/// One edge of a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Edge {
    pub slot: u32,
    pub index: u32,
}

#[derive(Debug)]
pub(crate) struct Step {
    pub parent: usize,
    /// The parent's edge that leads here when the parent is not swapped.
    pub edge: Edge,
    /// This position's bit, or 0.
    pub swap: u64,
    pub parent_swap: u64,
    /// The bits of the positions between the parent and this one.
    pub sibling_swaps: u64,
    /// Empty if any value matches.
    pub classes: Vec<&'static NodeClass>,
    /// `classes`, indexed by class number.
    accepted: Vec<bool>,
    /// The first absent element of each list whose length is fixed.
    pub ends: Vec<Edge>,
    /// Whether an earlier position covers the same node under the same name.
    pub is_echo: bool,
    pub position: Position,
}

impl Step {
    #[inline]
    pub fn is_typed(&self) -> bool {
        !self.classes.is_empty()
    }

    #[inline]
    pub fn accepts(&self, class: &NodeClass) -> bool {
        self.accepted.get(class.number()).is_some_and(|&accepted| accepted)
    }

    /// The parent's edge that leads here in the variant `swaps`.
    #[inline]
    pub fn edge_in(&self, swaps: u64) -> Edge {
        Edge { slot: self.edge.slot ^ u32::from(swaps & self.parent_swap != 0), ..self.edge }
    }

    /// The node whose result is `id`, if that is the result which this position asks for.
    #[inline]
    pub fn node_id<I: Ir>(&self, graph: &I, id: I::Id) -> Option<I::Id> {
        match usize::from(self.position.result) {
            0 => Some(id),
            wanted => {
                graph.result_of(id).and_then(|(node, result)| (result == wanted).then_some(node))
            }
        }
    }

    #[inline]
    pub fn node<'g, I: Ir>(&self, graph: &'g I, id: I::Id) -> Option<I::Node<'g>> {
        graph.node(self.node_id(graph, id)?)
    }

    /// Whether the tag of the node decides alone if this position matches.
    pub fn is_plain(&self) -> bool {
        let Position { fields, same_as, result, .. } = self.position;
        fields.is_empty() && same_as.is_none() && result == 0 && self.ends.is_empty()
    }
}

#[derive(Debug)]
pub(crate) struct Pattern {
    pub steps: Vec<Step>,
    /// The typed positions.
    pub covered: Vec<usize>,
    /// The position of each swap bit, from the lowest bit up.
    pub swap_positions: Vec<usize>,
    /// How many nodes it covers.
    pub size: u32,
}

impl Pattern {
    pub fn new(positions: &[Position]) -> Self {
        let mut steps: Vec<Step> = Vec::with_capacity(positions.len());
        for position in positions {
            steps.push(step(position, &steps));
        }
        let swap_positions: Vec<usize> =
            (0..steps.len()).rev().filter(|&p| may_swap(&steps[p])).collect();
        for (bit, &position) in swap_positions.iter().enumerate() {
            steps[position].swap = 1 << bit;
        }
        for position in 1..steps.len() {
            let parent = steps[position].parent;
            steps[position].parent_swap = steps[parent].swap;
            steps[position].sibling_swaps =
                steps[parent + 1..position].iter().map(|step| step.swap).sum();
        }
        let covered: Vec<usize> = (0..steps.len()).filter(|&p| steps[p].is_typed()).collect();
        let size = covered.iter().map(|&position| u32::from(!steps[position].is_echo)).sum();
        Self { steps, covered, swap_positions, size }
    }

    pub fn variant_count(&self) -> u128 {
        1 << self.swap_positions.len()
    }

    /// Whether it has too many variants to expand.
    #[inline]
    pub fn is_wide(&self) -> bool {
        self.swap_positions.len() > MAX_EXPANDED_SWAPS
    }

    pub fn children(&self, parent: usize) -> impl Iterator<Item = usize> {
        (parent + 1..self.steps.len()).filter(move |&child| self.steps[child].parent == parent)
    }

    /// The positions that carry the same name as `position`, itself included.
    pub fn aliases(&self, position: usize) -> impl Iterator<Item = usize> {
        let first = |p: usize| self.steps[p].position.same_as.map_or(p, usize::from);
        (0..self.steps.len()).filter(move |&other| first(other) == first(position))
    }

    /// The value at `position`, given the one at its parent. A rest position repeats its parent's.
    #[inline]
    pub fn follow<I: Ir>(
        &self,
        graph: &I,
        position: usize,
        parent: I::Id,
        swaps: u64,
    ) -> Option<I::Id> {
        let step = &self.steps[position];
        if step.position.rest {
            return Some(parent);
        }
        let Edge { slot, index } = step.edge_in(swaps);
        let node = self.steps[step.parent].node(graph, parent)?;
        Some(graph.resolve(node.edge(slot as usize, index as usize)?))
    }

    /// The value at each position, for a variant that is known to match at `root`.
    pub fn replay<I: Ir>(&self, graph: &I, root: I::Id, swaps: u64) -> Vec<I::Id> {
        let mut ids = vec![root; self.steps.len()];
        for (position, step) in self.steps.iter().enumerate().skip(1) {
            ids[position] = self.follow(graph, position, ids[step.parent], swaps).unwrap_or(root);
        }
        ids
    }
}

fn step(position: &Position, earlier: &[Step]) -> Step {
    let mut classes = Vec::new();
    position.kinds.iter().for_each(|kinds| kinds.collect(&mut classes));
    let mut accepted = Vec::new();
    for number in classes.iter().map(|class| class.assign_number()) {
        accepted.resize(accepted.len().max(number + 1), false);
        accepted[number] = true;
    }
    let parent = usize::from(position.parent);
    let is_twin = |other: &Step| other.is_typed() && other.position.name == position.name;
    Step {
        parent,
        edge: earlier
            .get(parent)
            .map_or(Edge { slot: 0, index: 0 }, |parent| edge(position, parent)),
        swap: 0,
        parent_swap: 0,
        sibling_swaps: 0,
        ends: classes.first().map(|class| ends(position, class)).unwrap_or_default(),
        is_echo: position.same_as.is_some() && earlier.iter().any(is_twin),
        classes,
        accepted,
        position: *position,
    }
}

/// Arguments past the last input go on with that input's list.
fn edge(position: &Position, parent: &Step) -> Edge {
    let inputs = parent.classes.first().map_or(0, |class| class.inputs().len() as u32);
    let argument = u32::from(position.argument);
    let slot = argument.min(inputs.saturating_sub(1));
    Edge { slot, index: position.element.map_or(argument - slot, u32::from) }
}

fn ends(position: &Position, class: &NodeClass) -> Vec<Edge> {
    let Some(arguments) = position.arguments else { return Vec::new() };
    let lists = class.inputs().iter().enumerate().filter(|(_, field)| field.is_list());
    let ends = lists.filter_map(|(slot, _)| {
        let length = match (arguments.get(slot), arguments.last()) {
            (Some(Argument::List { fixed, rest: false }), _) => usize::from(*fixed),
            (Some(Argument::List { .. } | Argument::Rest), _) | (_, Some(Argument::Rest)) => {
                return None;
            }
            _ => arguments.len().saturating_sub(slot),
        };
        Some(Edge { slot: slot as u32, index: length as u32 })
    });
    ends.collect()
}

/// A mirrored node differs from the plain one even when its two subpatterns are the same.
fn may_swap(step: &Step) -> bool {
    let Position { arguments, asymmetric, .. } = step.position;
    let swaps = |class: &&NodeClass| class.is_mirrored() || (class.is_commutative() && asymmetric);
    arguments.is_some() && step.classes.iter().any(swaps)
}
