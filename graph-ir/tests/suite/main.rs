//! The tests of `graph-ir`, in one binary so that they link once.

mod copying;
mod editing;
mod interpreter;
mod lint;
mod pictures;
mod programs;
mod reflection;
mod scale;
mod tensors;
mod text;
mod verifier;
