//! Tests every `#[match_rule]` from its own pattern, and proves it where a solver can.
//!
//! For each rule, the verifier builds small graphs that the pattern matches, its *witnesses*. It
//! fires that rule, and compares values, traps and memory before and after. With `z3` on the
//! `PATH` it proves the comparison for all inputs; without, it tests and says so.
//!
//! ```
//! # #[cfg(feature = "graph-ir")] {
//! use graph_ir::nodes::*;
//! use graph_ir::{Graph, NodeId};
//! use match_runtime::{Backend, match_backend, match_rule};
//!
//! struct Simplify;
//!
//! #[match_backend]
//! impl Backend for Simplify {
//!     type Ir = Graph;
//!     type Value = NodeId;
//! }
//!
//! #[match_rule("(ShrU (Shl x n) n)")]
//! fn cancel(_: &mut Simplify, x: NodeId) -> NodeId {
//!     x
//! }
//!
//! let report = match_verify::graph::rewrites(|| Simplify);
//! assert_eq!(report.wrong().count(), 1, "the bits that are shifted out do not come back");
//! # }
//! ```
//!
//! | To | See |
//! |---|---|
//! | Describe your own IR | [`Model`] |
//! | Verify rules that lower | [`Machine`] |
//! | Set the seed, the solver, the effort or refinement | [`Verifier`] |
//! | Fail a test | [`Report::assert_verified`] |

#![forbid(unsafe_code)]
#![deny(missing_docs, missing_debug_implementations)]

mod claim;
#[cfg(feature = "graph-ir")]
pub mod graph;
mod model;
mod report;
mod sample;
mod search;
mod solver;
mod state;
mod term;
mod trial;
mod verifier;
mod witness;

#[cfg(all(doctest, feature = "graph-ir"))]
#[doc = include_str!("../../docs/verifying.md")]
struct Manual;

pub use model::{Machine, Model};
pub use report::{Difference, Report, RuleReport, Verdict};
pub use sample::Inputs;
pub use state::State;
pub use term::{Term, Terms};
pub use verifier::Verifier;
pub use witness::Witness;
