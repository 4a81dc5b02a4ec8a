//! Lowering: select a cover from the last node to the first, then emit it from first to last.

mod account;
mod cover;
mod derivation;
mod emit;
mod error;
mod explanation;
mod plan;
mod prices;
mod search;
mod select;
mod workspace;

pub use cover::Cover;
pub use error::LowerError;
pub(crate) use error::Lowered;
pub use explanation::{Explanation, Outcome, Trial};
pub use search::Strategy;
pub(crate) use select::Selector;
pub(crate) use workspace::Pool;
