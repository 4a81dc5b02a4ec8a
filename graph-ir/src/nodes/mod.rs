//! A ready set of node types, with the semantics of WebAssembly.
//!
//! Import them all, so that patterns can name them: `use graph_ir::nodes::*;`.
//! Integers wrap, shift counts are taken modulo the width, and memory is little-endian.

mod arithmetic;
mod compare;
mod control;
mod convert;
mod memory;

pub use self::{arithmetic::*, compare::*, control::*, convert::*, memory::*};
