//! The values that a match takes from outside itself, and as what.

use super::declaration::{OperandType, Parameter, ParameterKind, Signature};
use super::pattern::{Pattern, Step};
use super::{Goal, Rule};
use crate::facts::{Def, EdgeKind, Facts, HOLE};
use crate::node::NodeClass;

/// Where in a match some values are.
#[derive(Clone, Debug, PartialEq)]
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

    /// The slots that hold the values in a node of the class with this number.
    #[inline]
    pub fn fields(&self, class: u32) -> impl DoubleEndedIterator<Item = u32> {
        let slots = if let Self::Edges { slots, .. } = self { &slots[..] } else { &[] };
        slots.iter().filter(move |(owner, _)| owner.number() as u32 == class).map(|&(_, slot)| slot)
    }

    /// The values in a match whose positions hold `slots`.
    pub fn values<'a>(&'a self, facts: &'a Facts, slots: &'a [Def]) -> impl Iterator<Item = Def> {
        let (one, place, start) = match *self {
            Self::One(position) => (Some(slots[position]), 0, 0),
            Self::Edges { position, start, .. } => (None, facts.place(slots[position]), start),
        };
        let fields = self.fields(facts.at(place).class);
        let edges = fields.flat_map(move |slot| facts.field(place, slot, start));
        one.into_iter().chain(edges.copied().filter(|&def| def != HOLE))
    }
}

/// Values that a match lowers, and as what it takes them.
#[derive(Clone, Debug)]
pub(crate) struct Need {
    pub source: Source,
    pub goal: Goal,
    /// That of the source.
    pub position: u8,
    /// The position of the node whose edges they are.
    pub consumer: u8,
}

impl Need {
    fn new(source: Source, goal: Goal, pattern: &Pattern) -> Self {
        let (position, consumer) = match source {
            Source::One(position) => (position, pattern.steps[position].parent),
            Source::Edges { position, .. } => (position, position),
        };
        Self { source, goal, position: position as u8, consumer: consumer as u8 }
    }

    pub fn takes_covered(&self, pattern: &Pattern) -> bool {
        matches!(self.source, Source::One(position) if pattern.aliases(position).any(|at| pattern.steps[at].covers()))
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
        needs.push(Need::new(source.clone(), goal, pattern));
    }
    for &position in pattern.covered.iter().filter(|&&position| !pattern.steps[position].is_echo) {
        let step = &pattern.steps[position];
        let opens = |step: &Step| step.covers() && step.position.arguments.is_some();
        let is_open = pattern.aliases(position).any(|alias| opens(&pattern.steps[alias]));
        let is_taken = |edge: &(&'static NodeClass, u32)| {
            sources.iter().any(|source| {
                matches!(source, Source::Edges { position: p, slots, .. } if *p == position && slots.contains(edge))
            })
        };
        let unmatched = step.classes.iter().flat_map(|&class| {
            let first = if is_open { class.inputs().len() } else { 0 };
            (first..class.edges().len())
                .filter(|&slot| EdgeKind::of(class, &class.edges()[slot]) == EdgeKind::Value)
                .map(move |slot| (class, slot as u32))
        });
        let slots: Vec<_> = unmatched.filter(|edge| !is_taken(edge)).collect();
        if !slots.is_empty() {
            needs.push(Need::new(
                Source::Edges { position, slots, start: 0 },
                Goal::VALUE,
                pattern,
            ));
        }
    }
    needs
}

impl Rule {
    /// Whether some value in the pattern is neither covered nor lowered.
    pub(crate) fn ignores_inputs(&self) -> bool {
        let pattern = &self.pattern;
        let is_lowered = |position: usize| {
            self.needs.iter().any(|need| match need.source {
                Source::One(taken) => pattern.aliases(position).any(|alias| alias == taken),
                ref edges => {
                    pattern.steps[position].position.rest
                        && *edges == Source::rest(pattern, position)
                }
            })
        };
        let is_handle = |parameter: &Parameter| matches!(parameter.kind, ParameterKind::Handle);
        self.signature.parameters.iter().any(is_handle)
            || (0..pattern.steps.len()).any(|it| !pattern.steps[it].is_typed() && !is_lowered(it))
    }

    /// Whether the method takes the value at `position`, or one above it, and so keeps its node.
    pub(crate) fn keeps(&self, position: usize) -> bool {
        let steps = &self.pattern.steps;
        let is_taken =
            |at| self.needs().any(|(it, _)| matches!(*it, Source::One(own) if own == at));
        let path = std::iter::successors(Some(position), |&at| Some(steps[at].parent));
        self.lowers_covered && path.take_while(|&at| at > 0).any(is_taken)
    }

    /// Where the values that a match lowers are, and as what it takes them.
    pub(crate) fn needs(&self) -> impl Iterator<Item = (&Source, Goal)> {
        self.needs.iter().map(|need| (&need.source, need.goal))
    }
}
