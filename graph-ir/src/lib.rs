//! A graph IR for [`match_runtime`]: SSA values, blocks with parameters, and nested regions.
//!
//! A [`Graph`] holds any type marked `#[matchable_node]` whose edges are [`NodeId`]s, and
//! [`nodes`] has a ready set. Whatever the node types, a graph can be matched, rewritten, edited,
//! copied, compared, verified, linted for read/write conflicts, printed, parsed and drawn.
//!
//! ```
//! use graph_ir::{Builder, Graph, Type};
//!
//! let mut g = Builder::new();
//! let [a, b, c] = g.parameters([Type::I64; 3]);
//! let product = g.mul(a, b);
//! let sum = g.add(product, c);
//! let graph = g.finish([sum])?;
//!
//! graph.verify()?;
//! assert!(Graph::parse(&graph.to_string())?.same_as(&graph)?);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]
#![deny(missing_docs, missing_debug_implementations)]

mod builder;
mod compare;
mod copy;
mod dot;
mod error;
mod flow;
mod fragment;
mod graph;
mod id;
mod interpret;
mod lint;
pub mod nodes;
#[cfg(test)]
mod scale;
mod text;
mod value;
mod verify;

// The examples and node types that `scale` shares with the other tests name the crate.
#[cfg(test)]
extern crate self as graph_ir;

pub use builder::Builder;
pub use dot::Dot;
pub use error::GraphError;
pub use graph::{Graph, GraphNode, Input, NewNode, NodeRef};
pub use id::{BlockId, NodeId, RegionId};
pub use interpret::{Interpreter, RunError};
pub use lint::Conflict;
pub use text::{ParseError, ParseErrorKind, PrintError};
pub use value::{Float, Type, Value};
pub use verify::{Problem, ProblemKind, Receiver, VerifyError};
