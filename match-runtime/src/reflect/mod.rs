//! Reads, edits, copies and builds nodes without knowing their types.
//!
//! This is for authors of generic graphs and tools; matching needs none of it.
//! `#[matchable_node]` implements [`Reflect`] for every struct and enum that borrows nothing, and
//! registers a [`Schema`] for each of its classes.
//!
//! A field's type need not implement anything. An operation that needs a trait which the type
//! lacks gives a [`ReflectError`] that names the field and the fix. [`Data`] suffices for all.
//!
//! ```
//! use match_runtime::matchable_node;
//! use match_runtime::reflect::{Data, Literal, Reflect, Schema};
//!
//! #[derive(Data)]
//! enum Rounding { Up, Down }
//!
//! #[matchable_node(id = u32, inputs(x))]
//! struct RoundNode { x: u32, mode: Rounding }
//!
//! let node: &dyn Reflect = &RoundNode { x: 7, mode: Rounding::Up };
//! assert_eq!(node.literal(1)?, Literal::word("Up"));
//! assert_eq!(Schema::named("Round")[0].class(), node.schema().class());
//! # Ok::<(), match_runtime::reflect::ReflectError>(())
//! ```

mod data;
mod error;
#[doc(hidden)]
mod field_type;
mod literal;
mod node;
mod schema;

pub use data::Data;
pub use error::{Need, ReflectError};
pub use literal::{Literal, Mismatch, Name};
pub use match_macros::Data;
pub use node::{BoxedNode, Reflect};
pub use schema::{Draft, Schema};

/// What generated code names. None of it is public API.
#[doc(hidden)]
pub mod __private {
    pub use super::field_type::{FieldType, Lacks, Probe};
    pub use super::schema::{Linked, Values};
    pub use crate::__field_type as field_type;
}
