//! Translates the operators on memory, globals, tables and functions.

use graph_ir::NodeId;
use graph_ir::Type::{F32, F64, I32, I64};
use graph_ir::nodes::Width::{W8, W16, W32, W64};
use graph_ir::nodes::{CallIndirectNode, CallNode, ExtendNode, LoadNode, StoreNode};
use wasmparser::{FuncType, MemArg, Operator as Op};

use super::graph_type;
use super::nodes::{
    FunctionRefNode, GlobalGetNode, GlobalSetNode, MemorySizeNode, OFFSET_LIMIT, TableFunctionNode,
};
use super::translate::Operands;
use crate::service::Service;

impl Operands<'_> {
    /// Returns whether the operator is one of these.
    pub fn stateful(&mut self, operator: &Op<'_>) -> bool {
        match *operator {
            Op::GlobalGet { global_index: global } => {
                let ty = graph_type(self.module.globals[global as usize].content_type);
                self.push(GlobalGetNode { ty, global });
            }
            Op::GlobalSet { global_index: global } => {
                let [value] = self.pop();
                self.builder.push(GlobalSetNode { global, value });
            }
            Op::MemorySize { .. } => self.push(MemorySizeNode { ty: I32 }),
            Op::RefFunc { function_index: function } => {
                self.push(FunctionRefNode { ty: I64, function })
            }
            Op::Call { function_index } => {
                self.call(function_index, self.module.signature(function_index))
            }
            Op::CallIndirect { type_index, table_index } => {
                self.call_indirect(table_index, type_index)
            }
            _ => return self.load(operator) || self.store(operator) || self.service(operator),
        }
        true
    }

    fn load(&mut self, operator: &Op<'_>) -> bool {
        let (memarg, ty, width, signed) = match *operator {
            Op::I32Load { memarg } => (memarg, I32, W32, false),
            Op::I64Load { memarg } => (memarg, I64, W64, false),
            Op::F32Load { memarg } => (memarg, F32, W32, false),
            Op::F64Load { memarg } => (memarg, F64, W64, false),
            Op::I32Load8S { memarg } => (memarg, I32, W8, true),
            Op::I32Load8U { memarg } => (memarg, I32, W8, false),
            Op::I32Load16S { memarg } => (memarg, I32, W16, true),
            Op::I32Load16U { memarg } => (memarg, I32, W16, false),
            Op::I64Load8S { memarg } => (memarg, I64, W8, true),
            Op::I64Load8U { memarg } => (memarg, I64, W8, false),
            Op::I64Load16S { memarg } => (memarg, I64, W16, true),
            Op::I64Load16U { memarg } => (memarg, I64, W16, false),
            Op::I64Load32S { memarg } => (memarg, I64, W32, true),
            Op::I64Load32U { memarg } => (memarg, I64, W32, false),
            _ => return false,
        };
        let (address, offset) = self.address(memarg);
        self.push(LoadNode { ty, width, signed, offset, address });
        true
    }

    fn store(&mut self, operator: &Op<'_>) -> bool {
        let (memarg, ty, width) = match *operator {
            Op::I32Store { memarg } => (memarg, I32, W32),
            Op::I64Store { memarg } => (memarg, I64, W64),
            Op::F32Store { memarg } => (memarg, F32, W32),
            Op::F64Store { memarg } => (memarg, F64, W64),
            Op::I32Store8 { memarg } => (memarg, I32, W8),
            Op::I32Store16 { memarg } => (memarg, I32, W16),
            Op::I64Store8 { memarg } => (memarg, I64, W8),
            Op::I64Store16 { memarg } => (memarg, I64, W16),
            Op::I64Store32 { memarg } => (memarg, I64, W32),
            _ => return false,
        };
        let [value] = self.pop();
        let (address, offset) = self.address(memarg);
        self.builder.push(StoreNode { ty, width, offset, address, value });
        true
    }

    /// Pops an address. A huge offset is added to it in 64 bits, where the sum cannot wrap.
    fn address(&mut self, memarg: MemArg) -> (NodeId, u32) {
        let [pointer] = self.pop();
        if memarg.offset < OFFSET_LIMIT.into() {
            return (pointer, memarg.offset as u32);
        }
        let wide = self.builder.push(ExtendNode { ty: I64, from: W32, signed: false, x: pointer });
        let offset = self.builder.int(I64, memarg.offset as i64);
        (self.builder.add(wide, offset), 0)
    }

    fn service(&mut self, operator: &Op<'_>) -> bool {
        let (service, immediates): (_, &[u32]) = match *operator {
            Op::MemoryGrow { .. } => (Service::MemoryGrow, &[]),
            Op::MemoryFill { .. } => (Service::MemoryFill, &[]),
            Op::MemoryCopy { .. } => (Service::MemoryCopy, &[]),
            Op::MemoryInit { data_index, .. } => (Service::MemoryInit, &[data_index]),
            Op::DataDrop { data_index } => (Service::DataDrop, &[data_index]),
            Op::TableGet { table } => (Service::TableGet, &[table]),
            Op::TableSet { table } => (Service::TableSet, &[table]),
            Op::TableSize { table } => (Service::TableSize, &[table]),
            Op::TableGrow { table } => (Service::TableGrow, &[table]),
            Op::TableFill { table } => (Service::TableFill, &[table]),
            Op::TableCopy { dst_table, src_table } => (Service::TableCopy, &[dst_table, src_table]),
            Op::TableInit { table, elem_index } => (Service::TableInit, &[table, elem_index]),
            Op::ElemDrop { elem_index } => (Service::ElemDrop, &[elem_index]),
            _ => return false,
        };
        self.stack.extend(immediates.iter().map(|&index| self.builder.int(I32, index.into())));
        self.call(service.function_index(self.module), &service.signature());
        true
    }

    fn call(&mut self, function: u32, ty: &FuncType) {
        let (args, results) = self.arguments(ty);
        let call = self.builder.push(CallNode { function, args, results });
        self.stack.extend(self.builder.graph().results_of(call));
    }

    fn call_indirect(&mut self, table: u32, signature: u32) {
        let [index] = self.pop();
        let callee = self.builder.push(TableFunctionNode { ty: I64, table, signature, index });
        let (args, results) = self.arguments(&self.module.types[signature as usize]);
        let call = self.builder.push(CallIndirectNode { callee, args, results });
        self.stack.extend(self.builder.graph().results_of(call));
    }

    /// Pops a call's arguments, and gives its result types.
    fn arguments(&mut self, ty: &FuncType) -> (Vec<NodeId>, Vec<graph_ir::Type>) {
        (self.pop_many(ty.params().len()), ty.results().iter().map(|&ty| graph_type(ty)).collect())
    }
}
