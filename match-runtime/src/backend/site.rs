//! What generated code reads a match through.

use std::fmt;

use super::rest::Rest;
use super::uses::Uses;
use crate::facts::{Def, Facts, flag};
use crate::ir::Ir;
use crate::matcher::{SLOTS, Slots};
use crate::node::{Effect, FieldKind, Node};
use crate::rule::{Frame, Rule};
use crate::select::Choice;

/// The graph did not give a node or a value that the match promised.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct Missing;

/// The table that maps each slot to itself.
static IN_ORDER: Slots<Def> = {
    let (mut table, mut index) = ([0; SLOTS], 0);
    while index < table.len() {
        table[index] = index as Def;
        index += 1;
    }
    table
};

/// One variant of a rule, matched at one node.
#[doc(hidden)]
pub struct Site<'a, 'g, I: Ir> {
    pub graph: &'g I,
    pub rule: &'a Rule,
    pub(crate) swaps: u64,
    /// The value at each position, and then the consumer, as indices into `ids`.
    pub(crate) slots: &'a Slots<Def>,
    ids: &'a [I::Id],
    facts: Option<&'a Facts>,
}

impl<'a, 'g, I: Ir> Site<'a, 'g, I> {
    #[inline]
    pub(crate) fn new(
        graph: &'g I,
        facts: &'a Facts,
        ids: &'a [I::Id],
        choice: Choice<'a>,
    ) -> Self {
        let Choice { rule, swaps, slots, .. } = choice;
        Self { graph, rule, swaps, slots, ids, facts: Some(facts) }
    }

    /// A match in a graph that was not analysed. It has no consumer.
    #[inline]
    pub(crate) fn of_ids(graph: &'g I, rule: &'a Rule, swaps: u64, ids: &'a [I::Id]) -> Self {
        Self { graph, rule, swaps, slots: &IN_ORDER, ids, facts: None }
    }

    #[inline]
    pub fn frame(&self) -> &'a Frame {
        &self.rule.frame
    }

    #[inline]
    pub fn id(&self, position: usize) -> I::Id {
        self.ids[self.slots[position] as usize]
    }

    #[inline(always)]
    pub fn node(&self, position: usize) -> Result<I::Node<'g>, Missing> {
        let mut id = self.id(position);
        if self.rule.names_results {
            id = producer(self.graph, id);
        }
        self.graph.node(id).ok_or(Missing)
    }

    #[inline]
    pub fn is_swapped(&self, position: usize) -> bool {
        self.rule.pattern.steps.get(position).is_some_and(|step| self.swaps & step.swap != 0)
    }

    #[inline]
    pub fn consumer(&self) -> Result<I::Id, Missing> {
        Ok(self.id(self.rule.pattern.steps.len()))
    }

    #[inline]
    pub fn consumer_node(&self) -> Result<I::Node<'g>, Missing> {
        self.node(self.rule.pattern.steps.len())
    }

    #[inline]
    pub fn uses<'both>(&self) -> Uses<'both, I>
    where
        'a: 'both,
        'g: 'both,
    {
        Uses::new(self.graph, self.facts.map(|facts| (facts, self.ids)))
    }

    /// The inputs that `(_ Type..)` tests, if the node has any and they may be looked at.
    pub fn all_inputs(&self, position: usize) -> Option<Vec<I::Id>> {
        let (id, node) = (self.id(position), self.graph.node(self.id(position))?);
        let (class, mut inputs) = (node.class(), Vec::new());
        let is_any = !self.rule.pattern.steps[position].is_typed();
        let slots = if is_any { class.edges().len() } else { class.inputs().len() };
        node.for_each_edge(&mut |slot, id| {
            inputs.extend((slot < slots).then(|| self.graph.resolve(id)))
        });
        let has_regions = class.fields().iter().any(|field| field.kind() == FieldKind::Region);
        let is_pure = class.effect().max(self.graph.effect(id)) == Effect::Pure;
        let may_look = self.facts.is_none_or(|facts| {
            let (place, root) = (self.slots[position], facts.place(self.slots[0]));
            let mut values = facts.inputs(place).map(|def| facts.place(def)).chain([place]);
            values.all(|it| facts.region(it) == facts.region(root))
                && facts.inputs(place).all(|it| !facts.at(facts.place(it)).is(flag::OVERWRITTEN))
        });
        let is_plain = !is_any || (is_pure && !has_regions && !class.is_phi());
        (is_plain && may_look && !inputs.is_empty()).then_some(inputs)
    }

    /// The list that `name..` captured.
    pub fn rest(&self, position: usize) -> Result<Rest<'g, I>, Missing> {
        let step = &self.rule.pattern.steps[position];
        let (edge, id) = (step.edge, self.id(step.parent));
        let id = if self.rule.names_results { producer(self.graph, id) } else { id };
        Rest::new(self.graph, id, edge.slot as usize, edge.index as usize)
    }
}

#[cold]
fn producer<I: Ir>(graph: &I, id: I::Id) -> I::Id {
    graph.result_of(id).map_or(id, |(node, _)| node)
}

impl<I: Ir> fmt::Debug for Site<'_, '_, I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} at {:?}", self.rule, self.id(0))
    }
}
