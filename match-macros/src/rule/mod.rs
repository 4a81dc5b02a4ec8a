//! `#[match_rules]` and `#[match_rule]`.

mod accepted;
mod attribute;
mod bind;
mod block;
mod body;
mod conditional;
mod declaration;
mod fields;
mod model;
mod names;
mod node_types;
mod outside;
mod references;
mod registration;
mod scope;
mod trace;
mod validate;

pub use block::{match_rule, match_rules};
pub use node_types::derive_pattern;
