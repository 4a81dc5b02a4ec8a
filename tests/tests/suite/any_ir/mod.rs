//! IRs that were not written for the library.

mod computed_facts;
mod control_flow;
mod derived_edges;
mod enums;
mod foreign_types;
mod operations;
mod several_crates;
mod trees;
