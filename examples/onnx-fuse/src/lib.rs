//! Fuses the operations of a transformer in an ONNX model. See `docs/onnx-fuse.md`.

#![forbid(unsafe_code)]

mod error;
mod file;
mod graph;
mod infer;
mod ops;
mod rules;
mod tensor;

pub use error::Error;
pub use file::Model;
pub use graph::{Graph, Value};
pub use rules::{Fuse, fuse};
