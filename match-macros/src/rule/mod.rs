//! `#[match_rules]` and `#[match_rule]`.

mod attribute;
mod block;
mod body;
mod declaration;
mod model;
mod names;
mod validate;

pub use block::{match_rule, match_rules};
