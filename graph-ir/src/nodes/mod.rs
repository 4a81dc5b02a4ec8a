//! A ready set of node types, with the semantics of WebAssembly.
//!
//! Import them all, so that patterns can name them: `use graph_ir::nodes::*;`.
//! Integers wrap, shift counts are taken modulo the width, and memory is little-endian.

mod arithmetic;
mod compare;
mod control;
mod convert;
mod memory;
pub(crate) mod operation;

pub use self::{arithmetic::*, compare::*, control::*, convert::*, memory::*};

/// A `match` on the type of a `&dyn Any`, which each arm's pattern gives. `None` if no arm fits.
macro_rules! match_node {
    ($node:ident { $($pattern:pat => $outcome:expr,)* }) => {
        $(if let Some($pattern) = $node.downcast_ref() { Some($outcome) } else)* { None }
    };
}

pub(crate) use match_node;
