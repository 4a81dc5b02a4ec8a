//! Rewriting: the same rules, on methods that return a replacement, run to a fixpoint.

mod driver;
mod error;
mod patch;
mod tracker;

pub(crate) use driver::{DEFAULT_LIMIT, Rewriter};
pub use error::RewriteError;
pub use patch::{Patch, Replacement, Rewritable, patch};
pub(crate) use tracker::Tracker;
