//! A graph IR for `match-runtime`.

#![forbid(unsafe_code)]
#![deny(missing_docs)]
#![expect(dead_code, reason = "the verifier and the printer use the rest")]

mod builder;
mod error;
mod graph;
mod id;
pub mod nodes;
mod value;

pub use builder::Builder;
pub use error::GraphError;
pub use graph::{Graph, GraphNode, Input, NodeRef};
pub use id::{BlockId, NodeId, RegionId};
pub use value::{Float, Type, Value};
