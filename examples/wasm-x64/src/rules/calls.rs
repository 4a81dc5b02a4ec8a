//! Calls and returns.

use super::prelude::*;
use crate::x64::Callee;
use crate::x64::abi::{Location, Locations, context, record, table};

/// One instruction moves each value that does not fit in the registers.
fn stack_moves(graph: &Graph, values: &[NodeId], results: &[Type]) -> u32 {
    let types = values.iter().filter_map(|&value| graph.type_of(value));
    Locations::on_stack(types.map(class)) + Locations::on_stack(results.iter().copied().map(class))
}

/// What [`X64::call_record`] emits, moves of values apart.
const RECORD_CALL: u32 = 6;

/// New registers for arguments or results.
#[derive(Default)]
pub struct Arrival {
    pub values: Vec<Reg>,
    /// Those of them that the calling convention fills.
    pub in_registers: Vec<Reg>,
    /// What fills the others from the stack.
    pub loads: Vec<Inst>,
}

impl X64<'_> {
    /// Stores those values that travel on the stack, and returns the others.
    fn send(&mut self, mut values: Vec<Reg>, place: fn(u32) -> Place) -> Vec<Reg> {
        let mut locations = Locations::default();
        values.retain(|&value| {
            let Location::Stack(slot) = locations.assign(value.class) else { return true };
            self.emit(Inst::copy(place(slot).sized(value.size).into(), value.into()));
            false
        });
        values
    }

    pub(super) fn receive(&mut self, types: &[Type], place: fn(u32) -> Place) -> Arrival {
        let mut locations = Locations::default();
        let mut arrival = Arrival::default();
        for &ty in types {
            let value = self.fresh(ty);
            arrival.values.push(value);
            match locations.assign(value.class) {
                Location::Stack(slot) => arrival
                    .loads
                    .push(Inst::copy(value.into(), place(slot).sized(value.size).into())),
                _ => arrival.in_registers.push(value),
            }
        }
        arrival
    }

    fn call(&mut self, callee: Callee, args: Vec<Reg>, results: &[Type]) -> Vec<Reg> {
        let args = self.send(args, Place::Outgoing);
        let Arrival { values, in_registers, loads } = self.receive(results, Place::Outgoing);
        self.emit(Inst::Call { callee, args, results: in_registers });
        loads.into_iter().for_each(|load| self.emit(load));
        values
    }

    /// The callee may belong to another instance, with its own context and memory.
    fn call_record(&mut self, callee: Reg, args: Vec<Reg>, results: &[Type]) -> Vec<Reg> {
        let own = self.define(Mov, I64, CONTEXT);
        self.switch_context(word(callee, record::CONTEXT).into());
        let values = self.call(Callee::Record(callee), args, results);
        self.switch_context(own.into());
        values
    }

    fn switch_context(&mut self, to: Arg) {
        self.emit(Inst::copy(CONTEXT.into(), to));
        self.emit(Inst::copy(HEAP.into(), word(CONTEXT, context::HEAP).into()));
    }

    fn function_record(&mut self, function: u32) -> Reg {
        self.define(Mov, I64, word(CONTEXT, self.layout.functions + function as usize))
    }
}

#[match_rules]
impl X64<'_> {
    #[match_rule(
        "(Call args..)",
        when = self.module.defined_functions().contains(&root.function),
        cost = 1 + stack_moves(graph, &root.args, &root.results),
        priority = 1
    )]
    fn call_direct(&mut self, root: &CallNode, args: Vec<Reg>) -> Vec<Reg> {
        self.call(Callee::Direct(root.function), args, &root.results)
    }

    #[match_rule("(Call args..)", cost = 1 + RECORD_CALL + stack_moves(graph, &root.args, &root.results))]
    fn call_import(&mut self, root: &CallNode, args: Vec<Reg>) -> Vec<Reg> {
        let callee = self.function_record(root.function);
        self.call_record(callee, args, &root.results)
    }

    #[match_rule("(CallIndirect callee args..)", cost = RECORD_CALL + stack_moves(graph, &root.args, &root.results))]
    fn call_indirect(&mut self, root: &CallIndirectNode, callee: Reg, args: Vec<Reg>) -> Vec<Reg> {
        self.call_record(callee, args, &root.results)
    }

    #[match_rule("(Return values..)", cost = 1 + stack_moves(graph, &root.values, &[]))]
    fn ret(&mut self, values: Vec<Reg>) {
        let in_registers = self.send(values, Place::Incoming);
        self.end_block(Inst::Return(in_registers));
    }

    #[match_rule("FunctionRef")]
    fn function_reference(&mut self, root: &FunctionRefNode) -> Reg {
        self.function_record(root.function)
    }

    #[match_rule("(TableFunction index)", cost = 10)]
    fn table_function(&mut self, root: &TableFunctionNode, index: Reg) -> Reg {
        let header = self.define(Mov, I64, word(CONTEXT, self.layout.tables + root.table as usize));
        self.effect(Cmp, (index.sized(Qword), word(header, table::LENGTH)));
        self.emit(Inst::TrapIf(Cc::Ae, TrapKind::UndefinedElement));
        let elements = self.define(Mov, I64, word(header, table::ELEMENTS));
        let callee = self.read(
            I64,
            Place::Sum { base: Some(elements), index: Some((index.sized(Qword), 8)), offset: 0 },
        );
        self.effect(Test, (callee, callee));
        self.emit(Inst::TrapIf(Cc::E, TrapKind::NullElement));
        let wanted =
            self.define(Mov, I64, word(CONTEXT, self.layout.signatures + root.signature as usize));
        self.effect(Cmp, (wanted, word(callee, record::SIGNATURE)));
        self.emit(Inst::TrapIf(Cc::Ne, TrapKind::SignatureMismatch));
        callee
    }
}
