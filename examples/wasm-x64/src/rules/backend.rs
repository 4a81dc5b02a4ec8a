//! The state that rules share, and the few ways in which they emit instructions.

use std::collections::HashMap;

use graph_ir::nodes::Width;
use graph_ir::{BlockId, Graph, NodeId, Type};
use iced_x86::Mnemonic;
use match_runtime::{Backend, match_backend};

use crate::module::Module;
use crate::x64::abi::Layout;
use crate::x64::{Arg, Block, Class, Edge, Features, Function, Inst, Mem, Name, Place, Reg, Size};

/// Lowers one function of a module to x86-64 over virtual registers.
#[derive(Debug)]
pub struct X64<'m> {
    pub(super) module: &'m Module,
    pub(super) layout: Layout,
    pub(super) features: Features,
    function: Function,
    parameters: HashMap<NodeId, Reg>,
    /// Each block's place in the layout.
    positions: HashMap<BlockId, usize>,
    current: Block,
}

#[match_backend]
impl Backend for X64<'_> {
    type Ir = Graph;
    type Value = Reg;

    fn begin_block(&mut self, graph: &Graph, block: usize) {
        let ids = graph.parameters(BlockId::from_index(block));
        let types: Vec<Type> = ids.iter().filter_map(|&id| graph.type_of(id)).collect();
        let values = if block == graph.entry().index() {
            let arguments = self.receive(&types, Place::Incoming);
            self.current = Block { params: arguments.in_registers, insts: arguments.loads };
            arguments.values
        } else {
            self.current.params = types.iter().map(|&ty| self.fresh(ty)).collect();
            self.current.params.clone()
        };
        self.parameters.extend(ids.iter().copied().zip(values));
    }

    fn parameter(&mut self, _: &Graph, id: NodeId) -> Option<Reg> {
        self.parameters.get(&id).copied()
    }
}

impl<'m> X64<'m> {
    /// A back end for `graph`, which [`Module::graph`] made from `module`.
    pub fn new(module: &'m Module, graph: &Graph, features: Features) -> Self {
        Self {
            module,
            layout: Layout::of(module),
            features,
            function: Function::default(),
            parameters: HashMap::new(),
            positions: graph.blocks(graph.root()).iter().copied().zip(0..).collect(),
            current: Block::default(),
        }
    }

    /// What the rules have emitted.
    pub fn finish(self) -> Function {
        self.function
    }

    pub(super) fn fresh(&mut self, ty: Type) -> Reg {
        self.function.registers += 1;
        Reg { name: Name::Virtual(self.function.registers - 1), class: class(ty), size: size(ty) }
    }

    pub(super) fn emit(&mut self, inst: Inst) {
        self.current.insts.push(inst);
    }

    /// `op result, args`.
    pub(super) fn define(&mut self, op: Mnemonic, ty: Type, args: impl Args) -> Reg {
        let dst = self.fresh(ty);
        self.emit(Inst::Define { op, dst, args: args.into_args() });
        dst
    }

    /// `op x, args`, with the result in a new register.
    pub(super) fn modify(&mut self, op: Mnemonic, x: Reg, args: impl Args) -> Reg {
        let dst = self.fresh(type_of(x));
        self.emit(Inst::Modify { op, dst, x, args: args.into_args() });
        dst
    }

    /// `op args`, for what it does to memory or to the flags.
    pub(super) fn effect(&mut self, op: Mnemonic, args: impl Args) {
        self.emit(Inst::Effect { op, args: args.into_args() });
    }

    /// A whole value from memory.
    pub(super) fn read(&mut self, ty: Type, place: Place) -> Reg {
        let dst = self.fresh(ty);
        self.emit(Inst::copy(dst.into(), place.sized(dst.size).into()));
        dst
    }

    pub(super) fn edge(&self, block: BlockId, args: Vec<Reg>) -> Edge {
        Edge { block: self.positions[&block], args }
    }

    pub(super) fn end_block(&mut self, terminator: Inst) {
        self.emit(terminator);
        self.function.blocks.push(std::mem::take(&mut self.current));
    }
}

/// No operand, one, or a pair.
pub trait Args {
    fn into_args(self) -> [Option<Arg>; 2];
}

impl Args for () {
    fn into_args(self) -> [Option<Arg>; 2] {
        [None, None]
    }
}

impl<A: Into<Arg>> Args for A {
    fn into_args(self) -> [Option<Arg>; 2] {
        [Some(self.into()), None]
    }
}

impl<A: Into<Arg>, B: Into<Arg>> Args for (A, B) {
    fn into_args(self) -> [Option<Arg>; 2] {
        [Some(self.0.into()), Some(self.1.into())]
    }
}

pub fn class(ty: Type) -> Class {
    if ty.is_float() { Class::Float } else { Class::Int }
}

pub fn width(width: Width) -> Size {
    match width {
        Width::W8 => Size::Byte,
        Width::W16 => Size::Word,
        Width::W32 => Size::Dword,
        Width::W64 => Size::Qword,
    }
}

pub fn size(ty: Type) -> Size {
    width(Width::of(ty))
}

pub fn type_of(reg: Reg) -> Type {
    match reg.class {
        Class::Int => reg.size.pick(Type::I32, Type::I64),
        Class::Float => reg.size.pick(Type::F32, Type::F64),
    }
}

/// The low `size` bytes of `bits`, as a memory operand.
pub fn constant(bits: u64, size: Size) -> Mem {
    Place::Constant(bits).sized(size)
}
