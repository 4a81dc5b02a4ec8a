//! Lowering: selects a cover from the last node to the first, then emits it from first to last.

mod cover;
mod emit;
mod error;
mod late;
mod selector;

pub use cover::Cover;
pub use error::LowerError;
pub(crate) use error::Lowered;
pub(crate) use selector::{Selector, Workspace};
