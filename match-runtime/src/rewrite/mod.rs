//! Rewriting: replaces matches in place until no rule fires.

mod attempt;
#[doc(hidden)]
pub mod build;
mod delivery;
mod driver;
mod edit;
mod error;
mod intern;
mod order;
mod patch;
mod preemption;
mod rewritable;
mod worklist;

pub(crate) use driver::{DEFAULT_LIMIT, Rewriter, Workbench};
pub use error::RewriteError;
pub(crate) use order::Order;
pub use patch::{Patch, patch};
pub(crate) use preemption::Overlaps;
pub use rewritable::{EdgeChange, Replacement, Rewritable};
