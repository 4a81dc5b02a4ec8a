//! Holds the library to naive oracles, on seeded rule sets and graphs.

mod case;
mod census;
mod grow;
mod machine;
mod matching;
mod oracle;
mod phis;
mod program;
mod rewriting;
mod rules;
mod selection;
