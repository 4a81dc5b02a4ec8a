//! The rewriter, on an enum in a `Vec` unless a test says otherwise.

mod building;
mod function;
mod interning;
mod options;
mod uses;
