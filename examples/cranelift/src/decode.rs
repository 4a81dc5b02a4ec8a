//! Builds the view of one instruction.

use cranelift_codegen::ir::types::{I8, I16, I32, I64};
use cranelift_codegen::ir::{DataFlowGraph, Endianness, Inst, InstructionData, Opcode, Value};

use crate::nodes::{AllValues, BlockArguments, Id, Plain, Special, View};

pub fn view(dfg: &DataFlowGraph, inst: Inst) -> View<'_> {
    integer_view(dfg, inst)
        .unwrap_or(View::Special(Special::Other { values: AllValues(dfg, inst) }))
}

fn integer_view(dfg: &DataFlowGraph, inst: Inst) -> Option<View<'_>> {
    let is_integer = |&value: &Value| matches!(dfg.value_type(value), I8 | I16 | I32 | I64);
    let operands = dfg.inst_fixed_args(inst);
    if !operands.iter().chain(dfg.inst_results(inst).first()).all(is_integer) {
        return None;
    }
    special(dfg, inst).map(View::Special).or_else(|| {
        let ty = dfg.value_type(*operands.first()?);
        match Plain::decode(&(dfg.insts[inst].opcode(), ty, operands)) {
            Plain::Unknown { .. } => None,
            plain => Some(View::Plain(plain)),
        }
    })
}

fn special(dfg: &DataFlowGraph, inst: Inst) -> Option<Special<'_>> {
    let (data, first_result) = (dfg.insts[inst], dfg.inst_results(inst).first());
    let (ty, rest) = (dfg.ctrl_typevar(inst), dfg.inst_variable_args(inst));
    Some(match data {
        InstructionData::UnaryImm { opcode: Opcode::Iconst, imm } => {
            let unused = 64 - ty.bits();
            Special::Iconst { value: imm.bits() << unused >> unused }
        }
        InstructionData::IntCompare { cond, args, .. } => {
            let [x, y] = args.map(Id::Value);
            Special::Icmp { cond, ty, x, y }
        }
        InstructionData::Load { opcode, arg, offset, .. } if is_plain_access(dfg, inst, arg) => {
            let signed = matches!(opcode, Opcode::Sload8 | Opcode::Sload16 | Opcode::Sload32);
            let bytes = narrow_bytes(opcode).unwrap_or(ty.bytes());
            let ty = dfg.value_type(*first_result?);
            Special::Load { ty, bytes, signed, offset: offset.into(), address: Id::Value(arg) }
        }
        InstructionData::Store { opcode, args, offset, .. }
            if is_plain_access(dfg, inst, args[1]) =>
        {
            let [value, address] = args.map(Id::Value);
            let bytes = narrow_bytes(opcode).unwrap_or(ty.bytes());
            Special::Store { bytes, offset: offset.into(), value, address }
        }
        InstructionData::FuncAddr { func_ref, .. } => Special::FuncAddr { function: func_ref },
        InstructionData::Call { opcode: Opcode::Call, func_ref, .. } => {
            Special::Call { function: func_ref, arguments: rest }
        }
        InstructionData::CallIndirect { opcode: Opcode::CallIndirect, .. } => {
            Special::CallIndirect { callee: Id::Value(dfg.inst_args(inst)[0]), arguments: rest }
        }
        InstructionData::Jump { destination, .. } => Special::Jump {
            target: destination.block(&dfg.value_lists),
            arguments: BlockArguments(dfg, destination),
        },
        InstructionData::Brif { arg, blocks, .. } => Special::Brif {
            targets: blocks.map(|call| call.block(&dfg.value_lists)),
            condition: Id::Value(arg),
            taken: BlockArguments(dfg, blocks[0]),
            not_taken: BlockArguments(dfg, blocks[1]),
        },
        InstructionData::MultiAry { opcode: Opcode::Return, .. } => {
            Special::Return { values: rest }
        }
        InstructionData::Trap { code, .. } => Special::Trap { code },
        _ => return None,
    })
}

/// Whether it is little-endian, through a 64-bit pointer.
fn is_plain_access(dfg: &DataFlowGraph, inst: Inst, address: Value) -> bool {
    let order = dfg.insts[inst].memflags_data(dfg).and_then(|flags| flags.explicit_endianness());
    order != Some(Endianness::Big) && dfg.value_type(address) == I64
}

fn narrow_bytes(opcode: Opcode) -> Option<u32> {
    match opcode {
        Opcode::Uload8 | Opcode::Sload8 | Opcode::Istore8 => Some(1),
        Opcode::Uload16 | Opcode::Sload16 | Opcode::Istore16 => Some(2),
        Opcode::Uload32 | Opcode::Sload32 | Opcode::Istore32 => Some(4),
        _ => None,
    }
}
