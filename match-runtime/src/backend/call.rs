//! Where generated code finds a method's arguments, and leaves its results.

use std::any::{Any, TypeId};
use std::fmt;

use super::site::{Missing, Site};
use crate::facts::{Analysis, Def};
use crate::ir::Ir;
use crate::rule::Source;
use crate::select::Choice;

/// Operands that are built and not yet consumed: a stack for each type.
#[derive(Default)]
pub(crate) struct Operands(Vec<(TypeId, Box<dyn Any>)>);

impl Operands {
    #[inline]
    pub(super) fn stack<T: 'static>(&mut self) -> Result<&mut Vec<T>, Missing> {
        let known = self.0.iter().position(|(id, _)| *id == TypeId::of::<T>());
        let index = known.unwrap_or_else(|| self.add_stack::<T>());
        self.0[index].1.downcast_mut().ok_or(Missing)
    }

    #[cold]
    fn add_stack<T: 'static>(&mut self) -> usize {
        self.0.push((TypeId::of::<T>(), Box::new(Vec::<T>::new())));
        self.0.len() - 1
    }
}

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
    /// Where a rewrite stages its nodes.
    pub(crate) patch: Option<&'a mut dyn Any>,
}

impl<'a, 'g, I: Ir, V> Call<'a, 'g, I, V> {
    #[inline]
    pub(crate) fn new(graph: &'g I, facts: &'a Analysis<I::Id>, choice: Choice<'a>) -> Self {
        let site = Site::new(graph, &facts.schedule.order, choice);
        let (values, results, operands) = (Vec::new(), Vec::new(), Operands::default());
        Self { site, facts, values, value_of_id: None, operands, results, patch: None }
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
        self.value_of_id.map(|value_of| value_of(self.facts.id(def)))
    }

    #[inline]
    pub(crate) fn give(&mut self, results: impl IntoIterator<Item = V>) {
        let mut results = results.into_iter();
        let root = self.site.slots.first().and_then(|&root| self.values.get_mut(root as usize));
        if let Some(value) = root {
            *value = results.next();
        }
        results.for_each(|result| self.keep(result));
    }

    #[inline(never)]
    fn keep(&mut self, result: V) {
        self.results.push(result);
    }

    /// The edges that a parameter takes, with any holes, if it takes a list or a field.
    #[inline]
    pub(super) fn edges(&self, parameter: usize) -> &'a [Def] {
        let source = &self.site.rule.sources[parameter];
        let Source::Edges { position, start, .. } = *source else { return &[] };
        let node = self.facts.place(self.site.slots[position]);
        let slot = source.fields(self.facts.at(node).class).next();
        let edges = slot.and_then(|slot| self.facts.field(node, slot).get(start as usize..));
        edges.unwrap_or_default()
    }
}

impl<I: Ir, V> fmt::Debug for Call<'_, '_, I, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.site.fmt(f)
    }
}
