//! What a user declares for a set of rules, and how the runtime calls those rules.

mod bindings;
mod body;
mod call;
mod convention;
mod inspector;
mod operands;
mod rest;
mod site;
mod uses;

use std::ops::Deref;

pub(crate) use bindings::Bindings;
pub use bindings::Verdict;
pub use body::{Attribute, Declared, Entry, Fault, FieldValues, Registration, RuleBody};
pub use call::Call;
pub use convention::{Element, FromId, Param, Return};
pub(crate) use inspector::{Inspect, Inspector};
pub use site::{Missing, Site};
pub use uses::Uses;

use crate::ir::Ir;

/// The id type of a backend's graph.
pub(crate) type IdOf<B> = <<B as Backend>::Ir as Ir>::Id;

/// The type that a set of rules belongs to. Implement it under `#[match_backend]`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a backend",
    note = "declare it: `#[match_backend] impl Backend for {Self} {{ type Ir = ...; type Value = ...; }}`"
)]
pub trait Backend: Declared {
    /// The graph that the rules match.
    type Ir: Ir;

    /// What a lowered node leaves behind for its users, such as a register.
    type Value: Clone;

    /// What rules may fail with. `#[match_backend]` makes it `Infallible` if you leave it out.
    type Error;

    /// The name is the advice that rustc gives if the attribute is missing.
    #[doc(hidden)]
    #[allow(non_camel_case_types)]
    type put_the_attribute_match_backend_on_this_impl: Attribute<Self> + ?Sized;

    /// The value of a block parameter. It is asked for once, after [`Backend::begin_block`].
    fn parameter(&mut self, _graph: &Self::Ir, _id: IdOf<Self>) -> Option<Self::Value> {
        None
    }

    /// Called before anything of a block is emitted, with the number that the IR gave it.
    fn begin_block(&mut self, _graph: &Self::Ir, _block: usize) {}

    /// Called before a nested region is emitted. A node's regions are emitted right before it.
    fn begin_region(&mut self, _graph: &Self::Ir) {}

    /// Like [`Backend::begin_region`], which it calls by default, with the node that owns the region.
    fn begin_region_of(&mut self, graph: &Self::Ir, _owner: IdOf<Self>) {
        self.begin_region(graph);
    }

    /// Called after a nested region is emitted, with the values of its results.
    fn end_region(&mut self, _graph: &Self::Ir, _results: &[Self::Value]) {}

    /// The value of a live phi, such as a fresh register. It is asked for once, before any use of
    /// the phi and any move to it. The default asks [`Backend::parameter`].
    fn phi_value(&mut self, graph: &Self::Ir, phi: IdOf<Self>) -> Option<Self::Value> {
        self.parameter(graph, phi)
    }

    /// The parallel copy on the edge between two blocks: each phi's value, with its incoming value.
    ///
    /// It is called before the terminator of `from` is emitted, or at the end of that block if there
    /// is no terminator or it defines an incoming value. Without this method a live phi is an error.
    ///
    /// # Errors
    ///
    /// Whatever it returns reaches the caller as `LowerError::Backend`.
    fn phi_moves(
        &mut self,
        _graph: &Self::Ir,
        _from: usize,
        _to: usize,
        _moves: &[(Self::Value, Self::Value)],
    ) -> Result<(), Self::Error> {
        Ok(())
    }

    /// The values of the `late` edges of `node`, in order, once they all exist and the node has been
    /// emitted. Without this method such an edge is an error.
    ///
    /// # Errors
    ///
    /// Whatever it returns reaches the caller as `LowerError::Backend`.
    fn late_values(
        &mut self,
        _graph: &Self::Ir,
        _node: IdOf<Self>,
        _values: &[Self::Value],
    ) -> Result<(), Self::Error> {
        Ok(())
    }

    /// Lowers a node that no rule covers, and returns its results.
    ///
    /// `inputs` are the values of its edges, in order, less the late and ordering ones. Without this
    /// method such a node is an error.
    ///
    /// # Errors
    ///
    /// Whatever it returns reaches the caller as `LowerError::Backend`.
    fn fallback(
        &mut self,
        _graph: &Self::Ir,
        _node: IdOf<Self>,
        _inputs: &[Self::Value],
    ) -> Result<Vec<Self::Value>, Self::Error> {
        Ok(Vec::new())
    }
}

/// Marks a type that rules can return and take, such as an addressing mode.
///
/// Write `impl<B> Operand<B> for Address {}`, or name your backend in place of `B` for a type of
/// another crate. For rules on `dyn Trait`, `B` is `Box<dyn Trait>`.
pub trait Operand<B>: 'static {}

/// A captured node's id. Taking a handle does not lower the node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Handle<Id>(Id);

impl<Id> Handle<Id> {
    /// The id.
    #[inline]
    pub fn id(self) -> Id {
        self.0
    }
}

impl<Id> From<Id> for Handle<Id> {
    #[inline]
    fn from(id: Id) -> Self {
        Self(id)
    }
}

impl<Id> Deref for Handle<Id> {
    type Target = Id;

    #[inline]
    fn deref(&self) -> &Id {
        &self.0
    }
}
