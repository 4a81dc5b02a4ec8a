//! Runs the user's code that selection depends on: field patterns, mirrors, guards and costs.

use crate::backend::{Backend, IdOf, Missing, Site, Verdict};
use crate::ir::Ir;
use crate::node::Node;
use crate::registry::CompiledFor;
use crate::rule::Rule;

pub(crate) struct Inspector<'a, 'g, B: Backend + ?Sized> {
    pub rules: &'static CompiledFor<B>,
    pub graph: &'g B::Ir,
    pub backend: &'a B,
}

impl<'g, B: Backend + ?Sized + 'g> Inspector<'_, 'g, B> {
    #[inline]
    pub(super) fn has_mirror(&self, id: IdOf<B>) -> bool {
        self.graph.node(id).is_some_and(|node| node.has_mirror())
    }

    #[inline]
    pub(super) fn fields(&self, rule: &Rule, position: usize, id: IdOf<B>, swapped: bool) -> bool {
        self.rules.body::<B>(rule).fields(self.graph, position, id, swapped)
    }

    #[inline]
    pub(super) fn guard(&self, site: &Site<'_, 'g, B::Ir>) -> Result<Verdict<'g, B>, Missing> {
        self.rules.body::<B>(site.rule).guard(self.backend, site, [])
    }

    /// The cost of a rule that computes it.
    #[inline]
    pub(super) fn cost(&self, site: &Site<'_, 'g, B::Ir>) -> u32 {
        self.rules.body::<B>(site.rule).cost(self.backend, site).unwrap_or(u32::MAX)
    }
}

impl<B: Backend + ?Sized> Clone for Inspector<'_, '_, B> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<B: Backend + ?Sized> Copy for Inspector<'_, '_, B> {}
