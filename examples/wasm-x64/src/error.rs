//! Everything that can go wrong between a file and a result.

use crate::source::{encode, locate};
use crate::trap::Trap;

/// Why a module could not be read, compiled, linked or run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There was no input.
    #[error("the input is empty: expected a WebAssembly module, in binary or as text")]
    Empty,
    /// The text format did not parse.
    #[error(transparent)]
    Text(#[from] wat::Error),
    /// The module is truncated, malformed or ill-typed.
    #[error("invalid module: {0}")]
    Module(wasmparser::BinaryReaderError),
    /// An [`Error::Module`] with its place in the input, from [`Error::located_in`].
    #[error("invalid module: {0}")]
    Located(String),
    /// Something valid that this compiler or this machine does not handle.
    #[error("unsupported: {0}")]
    Unsupported(String),
    /// The front end built a malformed graph.
    #[error(transparent)]
    Graph(#[from] graph_ir::GraphError),
    /// The rules could not be gathered.
    #[error(transparent)]
    Rules(#[from] match_runtime::RuleSetError),
    /// The rules did not cover a graph.
    #[error(transparent)]
    Lower(#[from] match_runtime::LowerError<graph_ir::NodeId>),
    /// The back end made code that cannot be allocated or encoded: a fault in a rule.
    #[error("bad machine code: {0}")]
    Codegen(String),
    /// An import is absent or has the wrong type.
    #[error("{problem} {import}")]
    Link {
        /// "unknown import" or "incompatible import type".
        problem: &'static str,
        /// Its module and name, then its kind and the remedy.
        import: String,
    },
    /// The caller named something that does not exist, or passed the wrong values.
    #[error("{0}")]
    Usage(String),
    /// The system refused memory.
    #[error("cannot map memory")]
    System(#[from] std::io::Error),
    /// The code trapped.
    #[error("trap: {0}")]
    Trap(Trap),
}

impl Error {
    /// Makes an error of [`Module::new`](crate::Module::new) on `input` name the function at fault
    /// and, for text, the line and column in place of an offset into the binary.
    #[must_use]
    pub fn located_in(self, input: &[u8]) -> Self {
        match encode(input) {
            Ok((binary, origin)) => locate(self, &binary, origin),
            Err(_) => self,
        }
    }
}

// These two are not `#[from]`: as sources they would be printed twice in a chain of errors.

impl From<wasmparser::BinaryReaderError> for Error {
    fn from(error: wasmparser::BinaryReaderError) -> Self {
        Self::Module(error)
    }
}

impl From<Trap> for Error {
    fn from(trap: Trap) -> Self {
        Self::Trap(trap)
    }
}
