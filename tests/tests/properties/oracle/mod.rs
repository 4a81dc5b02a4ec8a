//! Slow, obvious implementations of what the manual promises. None calls the library's engine.

pub mod checker;
pub mod matcher;
mod orders;
pub mod selector;
pub mod tree;
