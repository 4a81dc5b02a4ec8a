//! Where generated code finds a method's arguments, and leaves its results.

use std::any::{Any, TypeId};
use std::fmt;

use rustc_hash::FxHashMap;

use super::site::{Missing, Site};
use crate::ir::Ir;
use crate::program::{Def, Link, Place, Program};
use crate::rule::Source;

/// The value of each result that has been emitted.
pub(crate) struct Values<Id, V> {
    /// By place.
    pub first: Vec<Option<V>>,
    pub further: FxHashMap<(Place, u32), V>,
    /// In a rewrite, where an id is its own value.
    pub of_id: Option<fn(Id) -> V>,
}

impl<Id: Copy + Eq, V: Clone> Values<Id, V> {
    pub fn new(places: usize) -> Self {
        Self { first: vec![None; places], further: FxHashMap::default(), of_id: None }
    }

    #[inline]
    pub fn get(&self, program: &Program<Id>, def: Def) -> Option<V> {
        match self.first.get(def as usize) {
            Some(value) => value.clone(),
            None => self.get_other(program, def),
        }
    }

    #[inline(never)]
    fn get_other(&self, program: &Program<Id>, def: Def) -> Option<V> {
        match self.of_id {
            Some(of_id) => Some(of_id(program.id(def))),
            None => self.further.get(&program.source(def)).cloned(),
        }
    }
}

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
    pub(crate) program: &'a Program<I::Id>,
    pub(crate) values: Values<I::Id, V>,
    pub(crate) operands: Operands,
    /// The first result that the method returned, and the others.
    pub(crate) results: (Option<V>, Vec<V>),
    /// Where a rewrite stages its nodes.
    pub(crate) patch: Option<&'a mut dyn Any>,
}

impl<'a, 'g, I: Ir, V> Call<'a, 'g, I, V> {
    #[inline]
    pub(crate) fn new(
        site: Site<'a, 'g, I>,
        program: &'a Program<I::Id>,
        values: Values<I::Id, V>,
    ) -> Self {
        let (operands, results) = (Operands::default(), (None, Vec::new()));
        Self { site, program, values, operands, results, patch: None }
    }

    #[inline]
    pub(crate) fn give(&mut self, results: impl IntoIterator<Item = V>) {
        let mut results = results.into_iter();
        self.results.0 = results.next();
        results.for_each(|result| self.results.1.push(result));
    }

    /// The edges that a parameter takes, if it takes a list or a field.
    #[inline]
    pub(super) fn links(&self, parameter: usize) -> &'a [Link] {
        let Source::Edges { position, slots, start } = &self.site.rule.sources[parameter] else {
            return &[];
        };
        let def = self.site.def(*position);
        let class = || self.program.at(self.program.place(def)).class as usize;
        let slot = match &slots[..] {
            [only] => Some(only),
            _ => slots.iter().find(|(owner, _)| owner.number() == class()),
        };
        slot.map_or(&[], |&(_, slot)| self.program.field(def, slot, *start))
    }
}

impl<I: Ir, V> fmt::Debug for Call<'_, '_, I, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.site.fmt(f)
    }
}
