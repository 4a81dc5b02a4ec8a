//! Instruction selection and graph rewriting from patterns on plain Rust methods.

#![forbid(unsafe_code)]
#![deny(missing_docs)]
#![deny(missing_debug_implementations)]

extern crate self as match_runtime;

mod backend;
mod check;
mod coverage;
mod ir;
mod lower;
mod matcher;
mod node;
mod program;
mod query;
pub mod reflect;
mod registry;
mod rewrite;
mod rule;
mod rule_set;
mod safety;

#[doc(hidden)]
#[path = "support/mod.rs"]
pub mod __private;

pub use backend::{Backend, Handle, Operand};
pub use check::{Finding, FindingKind, Findings};
pub use coverage::Coverage;
pub use ir::{Ir, Schedule};
pub use lower::{Cover, Explanation, LowerError, Outcome, Strategy, Trial};
pub use match_macros::{match_backend, match_rule, match_rules, matchable_node, node_group};
pub use matcher::Match;
pub use node::{
    Access, Edges, Effect, Field, FieldKind, GraphId, Mirror, Node, NodeClass, NodeType,
};
pub use program::GraphError;
pub use registry::RuleSetError;
pub use rewrite::{Patch, Replacement, Rewritable, RewriteError};
pub use rule::Rule;
pub use rule_set::RuleSet;
