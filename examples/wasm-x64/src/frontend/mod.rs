//! Turns function bodies into SSA graphs.
//!
//! `flow` cuts a body into basic blocks, `locals` finds the definition that each `local.get`
//! sees, and `translate` builds the graph. None of them recurses.

mod dominators;
mod flow;
mod locals;
pub mod nodes;
mod numeric;
mod stateful;
mod translate;

use graph_ir::{Graph, Type};
use wasmparser::ValType;

use crate::error::Error;
use crate::module::Module;

impl Module {
    /// The graph of a function that the module defines.
    pub fn graph(&self, function: u32) -> Result<Graph, Error> {
        let mut graph = translate::translate(self, function)?;
        graph.set_domains(nodes::domains);
        Ok(graph)
    }

    /// The graphs of all the functions that it defines, in order.
    pub fn graphs(&self) -> Result<Vec<Graph>, Error> {
        self.defined_functions().map(|function| self.graph(function)).collect()
    }
}

/// A reference is 64 bits, which are zero if it is null.
fn graph_type(ty: ValType) -> Type {
    match ty {
        ValType::I32 => Type::I32,
        ValType::F32 => Type::F32,
        ValType::F64 => Type::F64,
        _ => Type::I64,
    }
}
