//! Instruction selection and graph rewriting from patterns on plain Rust methods.

#![forbid(unsafe_code)]
#![deny(missing_docs)]
#![allow(dead_code)]

extern crate self as match_runtime;

mod ir;
mod node;
pub mod reflect;

#[doc(hidden)]
#[path = "support/mod.rs"]
pub mod __private;

pub use ir::{Ir, Schedule};
pub use match_macros::{matchable_node, node_group};
pub use node::{
    Access, Edges, Effect, Field, FieldKind, GraphId, Mirror, Node, NodeClass, NodeType,
};
