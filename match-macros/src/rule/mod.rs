//! `#[match_rules]`, `#[match_rule]` and `#[match_pattern]`.

mod accepted;
mod attribute;
mod bind;
mod block;
mod body;
mod conditional;
mod declaration;
mod each;
mod field_pattern;
mod fields;
mod model;
mod named;
mod names;
mod node_types;
mod outside;
mod placing;
mod references;
mod registration;
mod scope;
mod trace;
mod uses;
mod validate;

pub use block::{match_rule, match_rules};
pub use named::match_pattern;
pub use node_types::derive_pattern;
