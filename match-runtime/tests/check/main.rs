//! `RuleSet::check`, on chosen rule sets and against brute force.

mod brute_force;
mod coverage;
mod ir;
mod overlap;
mod rewrites;
mod scale;
