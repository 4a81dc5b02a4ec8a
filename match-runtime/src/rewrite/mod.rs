//! Rewriting: replaces matches in place until no rule fires.

mod attempt;
mod driver;
mod edit;
mod error;
mod order;
mod patch;
mod worklist;

pub(crate) use driver::{DEFAULT_LIMIT, Rewriter, Workbench};
pub use error::RewriteError;
pub(crate) use order::Order;
pub use patch::{Patch, Replacement, Rewritable, patch};
