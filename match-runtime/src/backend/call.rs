//! Where generated code finds a method's arguments, and leaves its results.

use std::any::Any;
use std::fmt;

use super::operands::Operands;
use super::site::Site;
use crate::facts::{Analysis, Def};
use crate::ir::Ir;
use crate::rewrite::Order;
use crate::rule::Source;
use crate::select::Choice;

/// A site that is being emitted.
#[doc(hidden)]
pub struct Call<'a, 'g, I: Ir, V> {
    pub site: Site<'a, 'g, I>,
    pub(crate) facts: &'a Analysis<I::Id>,
    /// The value of each result that has been emitted. A rewrite has none.
    pub(crate) values: Vec<Option<V>>,
    /// In a rewrite, where an id is its own value.
    pub(crate) value_of_id: Option<fn(I::Id) -> V>,
    pub(crate) operands: Operands,
    /// What the method returned and `values` has no place for: all but the first result.
    pub(crate) results: Vec<V>,
    /// The buffer of the last list that a method borrowed.
    pub(super) spare: Vec<V>,
    /// Where a rewrite stages its nodes.
    pub(crate) patch: Option<(&'a mut dyn Any, &'a Order)>,
}

impl<'a, 'g, I: Ir, V> Call<'a, 'g, I, V> {
    #[inline]
    pub(crate) fn new(graph: &'g I, facts: &'a Analysis<I::Id>, choice: Choice<'a>) -> Self {
        let site = Site::new(graph, facts, &facts.schedule.order, choice);
        let (values, results, operands) = (Vec::new(), Vec::new(), Operands::default());
        Self {
            site,
            facts,
            values,
            value_of_id: None,
            operands,
            results,
            spare: Vec::new(),
            patch: None,
        }
    }

    #[inline]
    pub(crate) fn value(&self, def: Def) -> Option<V>
    where
        V: Clone,
    {
        match self.values.get(def as usize) {
            Some(value) => value.clone(),
            None => self.value_in_rewrite(def),
        }
    }

    #[inline(never)]
    fn value_in_rewrite(&self, def: Def) -> Option<V> {
        Some(self.value_of_id?(*self.facts.schedule.order.get(def as usize)?))
    }

    #[inline]
    pub(crate) fn give(&mut self, results: impl IntoIterator<Item = V>) {
        let mut results = results.into_iter();
        if let Some(value) = self.values.get_mut(self.site.slots[0] as usize) {
            *value = results.next();
        }
        results.for_each(|result| self.keep(result));
    }

    #[inline(never)]
    fn keep(&mut self, result: V) {
        self.results.push(result);
    }

    /// The edges that a parameter takes, with any holes, if it takes a list or a field.
    #[inline(always)]
    pub(super) fn edges(&self, parameter: usize) -> &'a [Def] {
        let source = &self.site.rule.sources[parameter];
        let Source::Edges { position, ref slots, start } = *source else { return &[] };
        let node = self.facts.place(self.site.slots[usize::from(position as u8)]);
        // Each class of the position has the field.
        let slot = match slots[..] {
            [(_, only)] => Some(only),
            _ => source.fields(self.facts.at(node).class).next(),
        };
        slot.map_or(&[], |slot| self.facts.field(node, slot, start))
    }
}

impl<I: Ir, V> fmt::Debug for Call<'_, '_, I, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.site.fmt(f)
    }
}
