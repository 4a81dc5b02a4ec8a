//! An interpreter for the ready nodes: the oracle for whatever transforms a graph.

mod evaluate;
mod run;

use std::fmt;

use crate::nodes::TrapCode;
use crate::{Graph, NodeId, Type, Value, VerifyError};

type Host<'h> = dyn FnMut(u32, &[Value], &mut [u8]) -> Result<Vec<Value>, TrapCode> + Send + 'h;

/// Runs graphs of [ready nodes](crate::nodes) on one memory.
///
/// Float arithmetic gives only the positive quiet NaN, so a run has one possible outcome.
///
/// ```
/// use graph_ir::{Builder, Interpreter, Type, Value};
///
/// let mut g = Builder::new();
/// let address = g.parameter(Type::I32);
/// let old = g.load(Type::I32, address);
/// let doubled = g.add(old, old);
/// g.store(address, doubled);
/// let graph = g.finish([old])?;
///
/// let mut interpreter = Interpreter::new(vec![21, 0, 0, 0]);
/// assert_eq!(interpreter.run(&graph, &[Value::I32(0)])?, [Value::I32(21)]);
/// assert_eq!(interpreter.memory(), [42, 0, 0, 0]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Interpreter<'h> {
    memory: Vec<u8>,
    step_limit: u64,
    host: Option<Box<Host<'h>>>,
}

/// Why a run gave no results.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RunError {
    /// The program trapped. Memory keeps what was stored until then.
    #[error("trap: {0}")]
    Trap(TrapCode),
    /// The graph does not verify.
    #[error(transparent)]
    Invalid(#[from] VerifyError),
    /// The arguments, or the results of a call, are not of these types.
    #[error("expected values of the types {0:?}")]
    WrongValues(Vec<Option<Type>>),
    /// The node is not a ready one, has an opaque result, or is a call without a host.
    #[error("{0} cannot be interpreted: it is no ready node on numbers, or a call without a host")]
    Unsupported(NodeId),
    /// The run went on for too long.
    #[error("the run did not end within its limit of {0} nodes")]
    StepLimit(u64),
}

impl<'h> Interpreter<'h> {
    /// An interpreter with this memory, no host, and a limit of 100 million nodes a run.
    #[must_use]
    pub fn new(memory: Vec<u8>) -> Self {
        Self { memory, step_limit: 100_000_000, host: None }
    }

    /// Sets how many nodes one run may execute.
    #[must_use]
    pub fn with_step_limit(self, step_limit: u64) -> Self {
        Self { step_limit, ..self }
    }

    /// Sets what a call does, given the function's number, the arguments and the memory.
    #[must_use]
    pub fn with_host(
        self,
        host: impl FnMut(u32, &[Value], &mut [u8]) -> Result<Vec<Value>, TrapCode> + Send + 'h,
    ) -> Self {
        Self { host: Some(Box::new(host)), ..self }
    }

    /// The memory, as the last run left it.
    pub fn memory(&self) -> &[u8] {
        &self.memory
    }

    /// Verifies `graph`, and runs it on `arguments`.
    pub fn run(&mut self, graph: &Graph, arguments: &[Value]) -> Result<Vec<Value>, RunError> {
        graph.verify()?;
        run::run(self, graph, arguments)
    }
}

impl fmt::Debug for Interpreter<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Interpreter").field("step_limit", &self.step_limit).finish_non_exhaustive()
    }
}
