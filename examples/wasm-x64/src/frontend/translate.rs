//! Builds a function's graph, block by block, from its operand stack and its locals.

use std::collections::HashMap;

use graph_ir::nodes::{SelectNode, SwitchNode, TrapCode, TrapNode};
use graph_ir::{BlockId, Builder, Graph, NodeId, Type};
use wasmparser::Operator;

use super::flow::{Action, Exit, Flow, LabelId};
use super::graph_type;
use super::locals::{Definition, Locals};
use crate::error::Error;
use crate::module::Module;

/// A graph under construction and the operand stack. The module is valid, so the stack always
/// holds what an operator takes.
pub struct Operands<'a> {
    pub module: &'a Module,
    pub builder: Builder,
    pub stack: Vec<NodeId>,
}

impl Operands<'_> {
    pub fn pop<const N: usize>(&mut self) -> [NodeId; N] {
        let start = self.stack.len() - N;
        let values = std::array::from_fn(|nth| self.stack[start + nth]);
        self.stack.truncate(start);
        values
    }

    pub fn pop_many(&mut self, count: usize) -> Vec<NodeId> {
        self.stack.split_off(self.stack.len() - count)
    }

    /// Adds a node, and pushes its result.
    pub fn push(&mut self, node: impl graph_ir::GraphNode) {
        let value = self.builder.push(node);
        self.stack.push(value);
    }
}

/// The graph's side of a basic block.
struct Target {
    id: BlockId,
    /// The operand stack values that it starts with: its parameters, or its only source's values.
    carried: Vec<NodeId>,
    /// The merges that are its further parameters.
    merges: Vec<usize>,
}

struct Translator<'a> {
    operands: Operands<'a>,
    flow: &'a Flow<'a>,
    locals: &'a Locals,
    results: usize,
    /// Where each run of locals of one type ends, and that type.
    local_types: Vec<(u32, Type)>,
    arguments: Vec<NodeId>,
    targets: Vec<Target>,
    /// The value of each assignment, by step, and of each merge.
    assigned: Vec<Option<NodeId>>,
    merged: Vec<Option<NodeId>>,
    reads_done: usize,
    /// The height of the operand stack below each construct.
    heights: Vec<usize>,
}

pub fn translate(module: &Module, function: u32) -> Result<Graph, Error> {
    let (body, signature) = (module.body(function)?, module.signature(function));
    let flow = Flow::new(module, signature.results(), body.get_operators_reader()?)?;
    let locals = Locals::new(&flow);

    let mut builder = Builder::new();
    builder.set_name(
        module.function_name(function).map_or_else(|| format!("f{function}"), str::to_owned),
    );
    let mut local_types: Vec<_> =
        (1..).zip(signature.params().iter().map(|&ty| graph_type(ty))).collect();
    let arguments = local_types.iter().map(|&(_, ty)| builder.parameter(ty)).collect();
    for run in body.get_locals_reader()? {
        let (count, ty) = run?;
        local_types.push((local_types.last().map_or(0, |last| last.0) + count, graph_type(ty)));
    }
    let mut translator = Translator {
        operands: Operands { module, builder, stack: Vec::new() },
        flow: &flow,
        locals: &locals,
        results: signature.results().len(),
        local_types,
        arguments,
        targets: Vec::new(),
        assigned: vec![None; flow.steps.len()],
        merged: vec![None; locals.merges.len()],
        reads_done: 0,
        heights: vec![0; flow.labels.len()],
    };
    translator.declare_blocks();
    (0..flow.blocks.len()).try_for_each(|block| translator.block(block))?;
    Ok(translator.operands.builder.finish([])?)
}

impl Translator<'_> {
    fn local_type(&self, local: u32) -> Type {
        self.local_types[self.local_types.partition_point(|run| run.0 <= local)].1
    }

    fn declare_blocks(&mut self) {
        let builder = &mut self.operands.builder;
        for block in 0..self.flow.blocks.len() {
            let label = self.flow.label_of(block);
            let types = if label.sources.len() > 1 { &label.types[..] } else { &[] };
            let id = match block {
                0 => builder.current_block(),
                _ => builder.block([]),
            };
            let carried =
                types.iter().map(|&ty| builder.block_parameter(id, graph_type(ty))).collect();
            self.targets.push(Target { id, carried, merges: Vec::new() });
        }
        for (index, merge) in
            self.locals.merges.iter().enumerate().filter(|(_, merge)| merge.same_as.is_none())
        {
            let ty = self.local_type(merge.local);
            let target = &mut self.targets[merge.block];
            target.merges.push(index);
            self.merged[index] = Some(self.operands.builder.block_parameter(target.id, ty));
        }
    }

    fn block(&mut self, block: usize) -> Result<(), Error> {
        self.operands.builder.switch_to(self.targets[block].id);
        if let Some(construct) = self.flow.label_of(block).construct {
            self.operands.stack.truncate(self.heights[construct]);
            self.operands.stack.extend(&self.targets[block].carried);
        }
        for step in self.flow.blocks[block].steps.clone() {
            match &self.flow.steps[step] {
                &Action::Open { construct, params } => {
                    self.heights[construct] = self.operands.stack.len() - params
                }
                Action::Operator(operator) => self.operator(step, operator)?,
            }
        }
        self.exit(block);
        Ok(())
    }

    fn operator(&mut self, step: usize, operator: &Operator<'_>) -> Result<(), Error> {
        match operator {
            Operator::Nop => {}
            Operator::Drop => drop(self.operands.stack.pop()),
            Operator::LocalSet { .. } => self.assigned[step] = self.operands.stack.pop(),
            Operator::LocalTee { .. } => self.assigned[step] = self.operands.stack.last().copied(),
            Operator::LocalGet { .. } => {
                let value = self.value(self.locals.reads[self.reads_done]);
                self.reads_done += 1;
                self.operands.stack.push(value);
            }
            Operator::Select | Operator::TypedSelect { .. } => {
                let [x, y, cond] = self.operands.pop();
                let ty = self.operands.builder.graph().type_of(x).expect("operands have types");
                self.operands.push(SelectNode { ty, cond, x, y });
            }
            _ if self.operands.numeric(operator) || self.operands.stateful(operator) => {}
            _ => return Err(Error::Unsupported(format!("the instruction {operator:?}"))),
        }
        Ok(())
    }

    fn value(&mut self, definition: Definition) -> NodeId {
        let known = match self.locals.resolve(definition) {
            Definition::Action(step) => self.assigned[step],
            Definition::Merge(merge) => self.merged[merge],
            Definition::Initial(local) => Some(
                self.arguments.get(local as usize).copied().unwrap_or_else(|| self.zero(local)),
            ),
        };
        known.expect("a definition dominates its reads, so it has been translated")
    }

    fn zero(&mut self, local: u32) -> NodeId {
        match self.local_type(local) {
            Type::F32 => self.operands.builder.constant(0.0_f32),
            Type::F64 => self.operands.builder.constant(0.0_f64),
            ty => self.operands.builder.int(ty, 0),
        }
    }

    /// The block that `label` starts, and the arguments that `source` passes to it.
    fn edge(&mut self, source: usize, label: LabelId) -> (BlockId, Vec<NodeId>) {
        let label = &self.flow.labels[label];
        let stack = &self.operands.stack;
        let mut args = stack[stack.len() - label.types.len()..].to_vec();
        if label.sources.len() == 1 {
            self.targets[label.block].carried = std::mem::take(&mut args);
        }
        let position = label.sources.partition_point(|&earlier| earlier < source);
        for nth in 0..self.targets[label.block].merges.len() {
            let merge = &self.locals.merges[self.targets[label.block].merges[nth]];
            args.push(self.value(merge.inputs[position]));
        }
        (self.targets[label.block].id, args)
    }

    fn exit(&mut self, block: usize) {
        match self.flow.blocks[block].exit {
            Exit::Jump(label) => {
                let (target, args) = self.edge(block, label);
                self.operands.builder.jump(target, args);
            }
            Exit::Branch(taken, other) => {
                let [condition] = self.operands.pop();
                let (taken, other) = (self.edge(block, taken), self.edge(block, other));
                self.operands.builder.branch(condition, taken, other);
            }
            Exit::Switch(ref cases, default) => self.switch(block, cases, default),
            Exit::Return => {
                let values = self.operands.pop_many(self.results);
                self.operands.builder.ret(values);
            }
            Exit::Unreachable => {
                self.operands.builder.push(TrapNode { code: TrapCode::Unreachable });
            }
        }
    }

    /// Each target that takes arguments is reached through one block that passes them.
    fn switch(&mut self, block: usize, cases: &[LabelId], default: LabelId) {
        let [index] = self.operands.pop();
        let mut entries = HashMap::new();
        let mut detours = Vec::new();
        let mut entry = |label| {
            *entries.entry(label).or_insert_with(|| match self.edge(block, label) {
                (target, args) if args.is_empty() => target,
                edge => {
                    let detour = self.operands.builder.block([]);
                    detours.push((detour, edge));
                    detour
                }
            })
        };
        let (cases, default) = (cases.iter().map(|&label| entry(label)).collect(), entry(default));
        self.operands.builder.push(SwitchNode { index, args: Vec::new(), cases, default });
        for (detour, (target, args)) in detours {
            self.operands.builder.switch_to(detour);
            self.operands.builder.jump(target, args);
        }
    }
}
