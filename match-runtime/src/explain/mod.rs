//! Says why each rule did or did not fire at a node.

mod explainer;
mod explanation;
mod placement;
mod refusal;

pub(crate) use explainer::Explainer;
pub use explanation::{Explanation, Outcome, Trial};
