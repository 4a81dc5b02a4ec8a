//! IRs that were not written for the library.

mod computed_facts;
mod enums;
mod foreign_types;
mod several_crates;
