//! Instruction selection and graph rewriting from patterns on plain Rust methods.
