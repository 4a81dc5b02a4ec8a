//! Lowering: select a cover from the last node to the first, then emit it from first to last.
//!
//! `search` finds the best match at one node. It sees the graph through a `scene`, which notes each
//! question that it asks. The `tree` learns those questions, and leads the next node that gives the
//! same answers straight to the same `recipe`. The `sweep` does that for every node.

mod account;
mod cover;
mod derivation;
mod emit;
mod error;
mod explanation;
mod guards;
mod inspector;
mod plan;
mod prices;
mod recipe;
mod scene;
mod search;
mod select;
mod strategy;
mod sweep;
mod trail;
mod transcribe;
mod tree;
mod workspace;

pub use cover::Cover;
pub use error::LowerError;
pub(crate) use error::Lowered;
pub use explanation::{Explanation, Outcome, Trial};
pub(crate) use inspector::Inspector;
pub(crate) use select::Selector;
pub use strategy::Strategy;
pub(crate) use workspace::Workspace;
