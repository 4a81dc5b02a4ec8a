//! Finds the rules whose patterns match at a node.
//!
//! The automaton narrows all rules down to a few candidates, and `variants` binds a candidate's
//! captures in each order that fits. Nothing here knows about use counts or effects.

mod automaton;
mod checks;
mod found;
mod states;
mod variants;
mod words;

pub(crate) use automaton::{Automaton, Decision};
pub use found::Match;
pub(crate) use variants::{Attempt, FitMemo, MAX_ORDERS, Mismatch, Reason, Variants};
pub(crate) use words::Candidate;
