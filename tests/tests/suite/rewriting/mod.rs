//! The rewriter, on an enum in a `Vec` unless a test says otherwise.

mod all_inputs;
mod building;
mod fixpoint;
mod function;
mod interning;
mod options;
mod preemption;
mod scale;
mod uses;
