//! A pattern's position table, resolved against the classes that it names.
//!
//! Commutative variants arise here, and are never listed: each position that may swap its inputs
//! has one bit, and the variants are the values of those bits. The first position has the highest
//! bit, so that counting up gives the order in which variants are tried.

use super::declaration::{Argument, Position};
use super::expand::Part;
use super::node_test::NodeTest;
use crate::node::NodeClass;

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
    /// Empty if any value matches.
    pub classes: Vec<&'static NodeClass>,
    /// The first absent element of each list whose length is fixed.
    pub ends: Vec<Edge>,
    /// Whether an earlier position covers the same node under the same name.
    pub is_echo: bool,
    /// Whether it is an inner node of a grouping, whose data must equal that of its parent.
    pub is_regrouped: bool,
    /// What the code that tests its fields calls it.
    pub address: usize,
    pub position: Position,
}

impl Step {
    #[inline]
    pub fn is_typed(&self) -> bool {
        !self.classes.is_empty()
    }

    #[inline]
    pub fn covers(&self) -> bool {
        self.is_typed() && !self.position.looks
    }

    /// Whether it is one of several roots.
    pub fn is_root(&self) -> bool {
        self.position.root.is_some()
    }

    #[inline]
    pub fn accepts(&self, class: &NodeClass) -> bool {
        self.classes.contains(&class)
    }

    /// The parent's edge that leads here in the variant `swaps`.
    #[inline]
    pub fn edge_in(&self, swaps: u64) -> Edge {
        Edge { slot: self.edge.slot ^ u32::from(swaps & self.parent_swap != 0), ..self.edge }
    }
}

#[derive(Debug)]
pub(crate) struct Pattern {
    pub steps: Vec<Step>,
    /// The typed positions that it covers.
    pub covered: Vec<usize>,
    /// The typed positions that it only looks at.
    pub looked_at: Vec<usize>,
    /// One for each typed position.
    pub tests: Vec<NodeTest>,
    /// How many positions may swap.
    pub swaps: usize,
    /// How many nodes it covers.
    pub size: u32,
}

impl Pattern {
    pub(super) fn new(parts: &[Part]) -> Self {
        let mut steps: Vec<Step> = Vec::with_capacity(parts.len());
        for part in parts {
            steps.push(step(part, &steps));
        }
        let swap_positions: Vec<usize> =
            (0..steps.len()).rev().filter(|&p| may_swap(&steps[p])).collect();
        for (bit, &position) in swap_positions.iter().enumerate() {
            steps[position].swap = 1 << bit;
        }
        for position in 1..steps.len() {
            let parent = steps[position].parent;
            steps[position].parent_swap = steps[parent].swap;
        }
        let typed = (0..steps.len()).filter(|&p| steps[p].is_typed());
        let (covered, looked_at): (Vec<_>, _) = typed.partition(|&p| steps[p].covers());
        let size = covered.iter().map(|&position| u32::from(!steps[position].is_echo)).sum();
        Self {
            tests: NodeTest::all(&steps),
            steps,
            covered,
            looked_at,
            swaps: swap_positions.len(),
            size,
        }
    }

    pub fn variant_count(&self) -> u128 {
        1 << self.swaps
    }

    /// Whether it has too many variants to expand.
    #[inline]
    pub fn is_wide(&self) -> bool {
        self.swaps > MAX_EXPANDED_SWAPS
    }

    /// The most edges from its root to a position.
    pub fn depth(&self) -> usize {
        let above = |&position: &usize| (position > 0).then(|| self.steps[position].parent);
        let depth = |position| std::iter::successors(Some(position), above).count() - 1;
        (0..self.steps.len()).map(depth).max().unwrap_or(0)
    }

    pub fn children(&self, parent: usize) -> impl Iterator<Item = usize> {
        let later = (parent + 1..self.steps.len()).filter(|&child| !self.steps[child].is_root());
        later.filter(move |&child| self.steps[child].parent == parent)
    }

    /// The positions that carry the same name as `position`, itself included.
    pub fn aliases(&self, position: usize) -> impl Iterator<Item = usize> {
        let first = |p: usize| self.steps[p].position.same_as.map_or(p, usize::from);
        (0..self.steps.len()).filter(move |&other| first(other) == first(position))
    }
}

fn step(&Part { ref position, address, is_regrouped }: &Part, earlier: &[Step]) -> Step {
    let mut classes = Vec::new();
    position.kinds.iter().for_each(|kinds| kinds.collect(&mut classes));
    let parent = usize::from(position.parent);
    let is_twin = |(at, other): (u8, &Step)| {
        other.covers() && Some(other.position.same_as.unwrap_or(at)) == position.same_as
    };
    Step {
        parent,
        edge: earlier
            .get(parent)
            .map_or(Edge { slot: 0, index: 0 }, |parent| edge(position, parent)),
        swap: 0,
        parent_swap: 0,
        ends: classes.first().map(|class| ends(position, class)).unwrap_or_default(),
        is_echo: (0..).zip(earlier).any(is_twin),
        is_regrouped,
        address,
        classes,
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
