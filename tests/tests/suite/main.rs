//! The library as its users see it: through the public API alone.

mod allocation;
mod any_backend;
mod any_ir;
mod cheapest;
mod errors;
mod explaining;
mod explaining_rewrites;
mod faults;
mod history;
mod language;
mod limits;
mod matching_alone;
mod readme;
mod regions_and_overwrites;
mod rewriting;
mod support;
mod threads;
