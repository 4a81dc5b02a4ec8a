//! The backend: its registers, its blocks, and what it does where no rule applies.

use std::error::Error;
use std::fmt::{self, Display};

use cranelift_codegen::entity::EntityRef;
use cranelift_codegen::ir::types::{I8, I16, I32, I64};
use cranelift_codegen::ir::{Block, Function, Type, Value};
use match_runtime::{Backend, match_backend};

use crate::adapter::Clif;
use crate::nodes::Id;

/// A virtual register. Its bits above the width of its type hold anything.
#[derive(Clone, Copy, Debug)]
pub struct Reg {
    number: usize,
    pub(crate) ty: Type,
}

impl Reg {
    pub(crate) fn seen_as(self, ty: Type) -> Self {
        Self { ty, ..self }
    }
}

impl Display for Reg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bank = match self.ty {
            I64 => 'x',
            I8 | I16 | I32 => 'w',
            _ => 'v',
        };
        write!(f, "{bank}{}", self.number)
    }
}

/// An instruction that no rule covers, in Cranelift's text.
#[derive(Debug)]
pub struct Unsupported(pub String);

impl Display for Unsupported {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "no rule covers `{}`", self.0)
    }
}

impl Error for Unsupported {}

/// The code for one function.
pub struct Arm<'f> {
    function: &'f Function,
    code: Vec<String>,
    registers: usize,
}

#[match_backend]
impl<'f> Backend for Arm<'f> {
    type Ir = Clif<'f>;
    type Value = Reg;
    type Error = Unsupported;

    fn begin_block(&mut self, _: &Clif, number: usize) {
        let block = Block::new(number);
        let parameters = self.registers_of(self.function.dfg.block_params(block));
        self.emit(format!("{block}({}):", list(&parameters)));
    }

    fn parameter(&mut self, _: &Clif, id: Id) -> Option<Reg> {
        let Id::Value(value) = id else { return None };
        Some(self.register(value))
    }

    fn fallback(&mut self, graph: &Clif, node: Id, _: &[Reg]) -> Result<Vec<Reg>, Unsupported> {
        let inst = graph.definition(node).map(|(inst, _)| self.function.dfg.display_inst(inst));
        Err(Unsupported(inst.map_or_else(|| format!("{node:?}"), |inst| inst.to_string())))
    }
}

impl<'f> Arm<'f> {
    pub fn new(function: &'f Function) -> Self {
        Self { function, code: Vec::new(), registers: function.dfg.num_values() }
    }

    pub fn into_code(self) -> Vec<String> {
        self.code
    }

    pub(crate) fn emit(&mut self, instruction: String) {
        self.code.push(instruction);
    }

    /// Emits an instruction that writes the first result of `node`.
    pub(crate) fn define(&mut self, node: Id, mnemonic: &str, operands: impl Display) -> Reg {
        let result = self.result(node);
        self.emit(format!("{mnemonic} {result}, {operands}"));
        result
    }

    /// Emits an instruction that writes a new register.
    pub(crate) fn temporary(&mut self, ty: Type, mnemonic: &str, operands: impl Display) -> Reg {
        let result = Reg { number: self.registers, ty };
        self.registers += 1;
        self.emit(format!("{mnemonic} {result}, {operands}"));
        result
    }

    pub(crate) fn result(&self, node: Id) -> Reg {
        self.results(node)[0]
    }

    pub(crate) fn results(&self, node: Id) -> Vec<Reg> {
        let inst = Clif(self.function).definition(node);
        self.registers_of(inst.map_or(&[], |(inst, _)| self.function.dfg.inst_results(inst)))
    }

    fn registers_of(&self, values: &[Value]) -> Vec<Reg> {
        values.iter().map(|&value| self.register(value)).collect()
    }

    fn register(&self, value: Value) -> Reg {
        Reg { number: value.index(), ty: self.function.dfg.value_type(value) }
    }
}

pub(crate) fn list(registers: &[Reg]) -> String {
    Vec::from_iter(registers.iter().map(Reg::to_string)).join(", ")
}
