//! The values that a match takes from outside itself, and as what.

use super::declaration::{OperandType, Parameter, ParameterKind, Signature};
use super::pattern::{Edge, Pattern};
use super::{Goal, Rule};
use crate::ir::Ir;
use crate::node::{Node, NodeClass};

/// Where in a match some values are.
#[derive(Clone, Debug)]
pub(crate) enum Source {
    /// The value at a position.
    One(usize),
    /// The edges of the node at `position`, in the slots listed for its class, from `start` on.
    Edges { position: usize, slots: Vec<(&'static NodeClass, u32)>, start: u32 },
}

impl Source {
    pub(super) fn new(parameter: &Parameter, pattern: &Pattern) -> Self {
        let position = usize::from(parameter.position);
        let step = &pattern.steps[position];
        if let Some(name) = parameter.field {
            let slot_in =
                |class: &NodeClass| class.edges().iter().position(|edge| edge.name() == name);
            let slots =
                step.classes.iter().filter_map(|&class| Some((class, slot_in(class)? as u32)));
            return Self::Edges { position, slots: slots.collect(), start: 0 };
        }
        if !step.position.rest {
            return Self::One(position);
        }
        Self::rest(pattern, position)
    }

    pub fn rest(pattern: &Pattern, position: usize) -> Self {
        let step = &pattern.steps[position];
        let slots = pattern.steps[step.parent].classes.iter().map(|&class| (class, step.edge.slot));
        Self::Edges { position: step.parent, slots: slots.collect(), start: step.edge.index }
    }

    /// Calls `visit` with each value, and with the edge that leads to it if it is one of `Edges`.
    #[inline]
    pub fn for_each<I: Ir>(
        &self,
        pattern: &Pattern,
        graph: &I,
        ids: &[I::Id],
        mut visit: impl FnMut(I::Id, Option<Edge>),
    ) {
        let (position, slots, start) = match self {
            Self::One(position) => return visit(ids[*position], None),
            Self::Edges { position, slots, start } => (*position, slots, *start),
        };
        let Some(node) = pattern.steps[position].node(graph, ids[position]) else { return };
        let class = node.class();
        for &(_, wanted) in slots.iter().filter(|(owner, _)| *owner == class) {
            let mut index = 0;
            node.for_each_edge(&mut |slot, id| {
                if slot == wanted as usize {
                    if index >= start {
                        visit(graph.resolve(id), Some(Edge { slot: wanted, index }));
                    }
                    index += 1;
                }
            });
        }
    }

    #[inline]
    fn position(&self) -> usize {
        let (Self::One(position) | Self::Edges { position, .. }) = self;
        *position
    }
}

#[derive(Debug)]
pub(super) struct Need {
    source: Source,
    pub goal: Goal,
}

impl Need {
    pub fn is_list(&self) -> bool {
        let is_list = |&(class, slot): &(&NodeClass, u32)| class.edges()[slot as usize].is_list();
        matches!(&self.source, Source::Edges { slots, .. } if slots.iter().any(is_list))
    }

    pub fn takes_covered(&self, pattern: &Pattern) -> bool {
        matches!(self.source, Source::One(position) if pattern.steps[position].is_typed())
    }
}

/// The parameters that lower something, then the edges that are lowered although nothing takes them.
pub(super) fn needs(
    signature: &Signature,
    sources: &[Source],
    pattern: &Pattern,
    goal_of: &impl Fn(&OperandType) -> Goal,
) -> Vec<Need> {
    let mut needs = Vec::new();
    for (parameter, source) in signature.parameters.iter().zip(sources) {
        let goal = match &parameter.kind {
            ParameterKind::Handle => continue,
            ParameterKind::Value => Goal::VALUE,
            ParameterKind::Operand(operand) => goal_of(operand),
        };
        needs.push(Need { source: source.clone(), goal });
    }
    for &position in pattern.covered.iter().filter(|&&position| !pattern.steps[position].is_echo) {
        let step = &pattern.steps[position];
        let is_open =
            pattern.aliases(position).any(|p| pattern.steps[p].position.arguments.is_some());
        let is_taken = |edge: &(&'static NodeClass, u32)| {
            needs.iter().any(|need: &Need| {
                matches!(&need.source, Source::Edges { position: p, slots, .. } if *p == position && slots.contains(edge))
            })
        };
        let unmatched = step.classes.iter().flat_map(|&class| {
            let first = if is_open { class.inputs().len() } else { 0 };
            (first..class.edges().len()).map(move |slot| (class, slot as u32))
        });
        let slots: Vec<_> = unmatched.filter(|edge| !is_taken(edge)).collect();
        if !slots.is_empty() {
            needs.push(Need {
                source: Source::Edges { position, slots, start: 0 },
                goal: Goal::VALUE,
            });
        }
    }
    needs
}

/// One value that a match takes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Input<Id> {
    pub id: Id,
    pub goal: Goal,
    /// The position that captures the value, or whose node has `edge`.
    pub position: u8,
    pub edge: Option<Edge>,
}

impl Rule {
    /// Where the values that a match lowers are, and as what it takes them.
    pub(crate) fn needs(&self) -> impl Iterator<Item = (&Source, Goal)> {
        self.needs.iter().map(|need| (&need.source, need.goal))
    }

    /// Calls `visit` with what a match lowers. Operands come in pattern order.
    #[inline]
    pub(crate) fn for_each_input<I: Ir>(
        &self,
        graph: &I,
        ids: &[I::Id],
        mut visit: impl FnMut(Input<I::Id>),
    ) {
        for Need { source, goal } in &self.needs {
            let position = source.position() as u8;
            source.for_each(&self.pattern, graph, ids, |id, edge| {
                visit(Input { id, goal: *goal, position, edge });
            });
        }
    }
}
