//! Turns the graphs of `wasm-x64`'s front end into the plain IR.

use std::collections::HashMap;

use anyhow::Result;
use graph_ir::nodes::{self, *};
use graph_ir::{BlockId, Graph, NodeId};
use match_runtime::Effect;
use plain_ir::ir::{self, Function, Id, Op};
use wasm_x64::nodes::EqzNode;

pub fn functions(module: &[u8]) -> Result<Vec<Function>> {
    let mut codes = HashMap::new();
    let graphs = wasm_x64::Module::new(module)?.graphs()?;
    Ok(graphs.iter().map(|graph| Converter::new(graph, &mut codes).function()).collect())
}

struct Converter<'a> {
    graph: &'a Graph,
    ids: Vec<Id>,
    labels: HashMap<BlockId, u32>,
    /// A number for each operation that has no variant of its own.
    codes: &'a mut HashMap<&'static str, u32>,
}

impl<'a> Converter<'a> {
    fn new(graph: &'a Graph, codes: &'a mut HashMap<&'static str, u32>) -> Self {
        let labels = graph.blocks(graph.root()).iter().copied().zip(0..).collect();
        Self { graph, ids: vec![0; graph.id_bound()], labels, codes }
    }

    fn function(mut self) -> Function {
        let (graph, mut function) = (self.graph, Function::default());
        for &block in graph.blocks(graph.root()) {
            let parameters = graph.parameters(block);
            for (parameter, id) in parameters.iter().zip(function.begin_block(parameters.len())) {
                self.ids[parameter.index()] = id;
            }
            for node in graph.nodes(block) {
                let id = function.push(self.common(node).unwrap_or_else(|| self.rare(node)));
                self.ids[node.index()] = id;
                // A node of the plain IR has one result, from which the others are computed.
                for result in graph.results_of(node).skip(1) {
                    let op = Op::Compute { code: self.code("Result"), args: [id].into() };
                    self.ids[result.index()] = function.push(op);
                }
            }
        }
        function
    }

    fn common(&self, node: NodeId) -> Option<Op> {
        let id = |value: NodeId| self.ids[value.index()];
        let list = |values: &[NodeId]| values.iter().copied().map(id).collect();
        macro_rules! cases {
            ($($class:ident { $($field:ident),* } => $op:expr,)*) => {$(
                if let Some($class { $($field,)* .. }) = self.graph.get(node).cloned() {
                    return Some($op);
                }
            )*};
        }
        macro_rules! binary {
            ($($class:ident $op:ident),*) => {
                cases!($($class { ty, x, y } => Op::$op { ty: type_of(ty), x: id(x), y: id(y) },)*)
            };
        }
        binary!(AddNode Add, SubNode Sub, MulNode Mul, AndNode And, OrNode Or, XorNode Xor);
        binary!(ShlNode Shl, ShrSNode ShrS, ShrUNode ShrU, RotlNode Rotl);
        cases! {
            ConstNode { ty, value } => Op::Const { ty: type_of(ty), value },
            FConstNode { value } => {
                Op::Const { ty: type_of(self.graph.type_of(node)?), value: value.bits() as i64 }
            },
            CmpNode { cond, x, y } => Op::Cmp { cond: cond_of(cond), x: id(x), y: id(y) },
            EqzNode { x } => Op::Eqz { x: id(x) },
            SelectNode { cond, x, y } => Op::Select { test: id(cond), x: id(x), y: id(y) },
            ExtendNode { from, signed, x } => Op::Extend { from: width_of(from), signed, x: id(x) },
            WrapNode { x } => Op::Extend { from: ir::Width::W32, signed: false, x: id(x) },
            LoadNode { ty, width, signed, offset, address } => {
                let (ty, width) = (type_of(ty), width_of(width));
                Op::Load { ty, width, signed, offset, address: id(address) }
            },
            StoreNode { width, offset, address, value } => {
                Op::Store { width: width_of(width), offset, address: id(address), value: id(value) }
            },
            CallNode { function, args } => Op::Call { callee: function, args: list(&args) },
            JumpNode { target, args } => Op::Jump { target: self.labels[&target], args: list(&args) },
            BranchNode { cond, then_block, then_args, else_block, else_args } => Op::Branch {
                test: id(cond),
                yes: self.labels[&then_block],
                no: self.labels[&else_block],
                args: list(&[then_args, else_args].concat()),
            },
        }
        None
    }

    fn rare(&mut self, node: NodeId) -> Op {
        let class = self.graph.class(node).expect("a block holds only nodes");
        let args = self.graph.inputs(node).map(|input| self.ids[input.index()]).collect();
        let code = self.code(class.name());
        match self.graph.effect(node) {
            _ if class.is_terminator() => Op::Exit { code, args },
            Effect::Pure => Op::Compute { code, args },
            _ => Op::Call { callee: !code, args },
        }
    }

    fn code(&mut self, name: &'static str) -> u32 {
        let next = self.codes.len() as u32;
        *self.codes.entry(name).or_insert(next)
    }
}

fn type_of(ty: graph_ir::Type) -> ir::Type {
    match ty {
        graph_ir::Type::I32 => ir::Type::I32,
        graph_ir::Type::F32 => ir::Type::F32,
        graph_ir::Type::F64 => ir::Type::F64,
        _ => ir::Type::I64,
    }
}

macro_rules! same_variants {
    ($function:ident, $name:ident: $($variant:ident)*) => {
        fn $function(value: nodes::$name) -> ir::$name {
            match value { $(nodes::$name::$variant => ir::$name::$variant),* }
        }
    };
}

same_variants!(width_of, Width: W8 W16 W32 W64);
same_variants!(cond_of, Cond: Eq Ne LtS LeS GtS GeS LtU LeU GtU GeU);
