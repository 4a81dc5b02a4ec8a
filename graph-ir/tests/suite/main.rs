//! The tests of `graph-ir`, in one binary so that they link once.

#[path = "../../examples/fusion.rs"]
mod fusion;
#[path = "../../examples/simplify.rs"]
mod simplify;

mod copying;
mod editing;
mod interpreter;
mod lint;
mod lowering;
mod pictures;
mod programs;
mod reflection;
mod rewriting;
mod tensors;
mod text;
mod verifier;
