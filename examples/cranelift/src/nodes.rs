//! What patterns see of an instruction. A view is built when the matcher asks, and never stored.

use std::fmt;

use cranelift_codegen::ir::condcodes::{CondCode, IntCC};
use cranelift_codegen::ir::{
    Block, BlockCall, DataFlowGraph, FuncRef, Inst, Opcode, TrapCode, Type, Value,
};
use match_runtime::{Edges, FieldKind, matchable_node, node_group, operations};

/// A value, or an instruction without results. One with results goes by its first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Id {
    Value(Value),
    Inst(Inst),
}

/// Explanations then name values as the text of the function does.
impl fmt::Debug for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Value(value) => value.fmt(f),
            Self::Inst(inst) => inst.fmt(f),
        }
    }
}

/// Either kind of instruction. A `ty` is the type that it works on: an integer of up to 64 bits.
/// Values of other types appear only in lists.
#[matchable_node(id = Id, transparent)]
pub enum View<'a> {
    Plain(Plain),
    Special(Special<'a>),
}

operations! {
    from inst: (Opcode, Type, &[Value]) {
        opcode: Opcode = inst.0,
        inputs: Id = inst.2.iter().copied().map(Id::Value),
        attributes: Type = [("ty", &inst.1)],
    }
    attributes { Type = (|&ty| Some(ty), |ty| ty) }
    /// The instructions that are no more than an opcode, the type of the first operand, and operands.
    pub enum Plain {
        #[node(commutative)] Iadd(x, y) { ty: Type },
        Isub(x, y) { ty: Type },
        #[node(commutative)] Imul(x, y) { ty: Type },
        /// It traps on zero.
        #[node(writes)] Udiv(x, y) { ty: Type },
        #[node(commutative, results = 2)] UaddOverflow(x, y) { ty: Type },
        #[node(commutative)] Band(x, y) { ty: Type },
        #[node(commutative)] Bor(x, y) { ty: Type },
        #[node(commutative)] Bxor(x, y) { ty: Type },
        Ishl(x, amount) { ty: Type },
        Ushr(x, amount) { ty: Type },
        Sshr(x, amount) { ty: Type },
        Uextend(x) { from as "ty": Type },
        Sextend(x) { from as "ty": Type },
        Ireduce(x) { .. },
        Select(condition, x, y) { .. },
    }
}

/// The instructions whose fields take some working out.
#[matchable_node(id = Id)]
pub enum Special<'a> {
    /// `value` is sign-extended from its type.
    #[node(shareable)]
    Iconst { value: i64 },
    #[node(mirror = cond, mirror_with = swap_args)]
    Icmp { cond: IntCC, ty: Type, x: Id, y: Id },
    /// Also the extending loads, whose `bytes` are fewer than their type's.
    #[node(reads)]
    Load { ty: Type, bytes: u32, signed: bool, offset: i64, address: Id },
    #[node(writes, results = 0)]
    Store { bytes: u32, offset: i64, value: Id, address: Id },
    #[node(shareable)]
    FuncAddr { function: FuncRef },
    #[node(inputs(arguments), writes, results = many)]
    Call { function: FuncRef, arguments: &'a [Value] },
    #[node(inputs(callee, arguments), writes, results = many)]
    CallIndirect { callee: Id, arguments: &'a [Value] },
    #[node(inputs(arguments), terminator)]
    Jump { target: Block, arguments: BlockArguments<'a> },
    #[node(inputs(condition, taken, not_taken), terminator)]
    Brif {
        targets: [Block; 2],
        condition: Id,
        taken: BlockArguments<'a>,
        not_taken: BlockArguments<'a>,
    },
    #[node(inputs(values), terminator)]
    Return { values: &'a [Value] },
    #[node(terminator)]
    Trap { code: TrapCode },
    /// Any other instruction. Its uses still count, and `Ir::effect` gives its effect.
    #[node(inputs(values), results = many)]
    Other { values: AllValues<'a> },
}

fn swap_args(cond: &IntCC) -> Option<IntCC> {
    Some(cond.swap_args())
}

#[node_group]
pub enum Logic {
    Band,
    Bor,
    Bxor,
}

#[node_group(fields(ty: Type))]
pub enum Shift {
    Ishl,
    Ushr,
    Sshr,
}

#[node_group(fields(from: Type))]
pub enum Extend {
    Uextend,
    Sextend,
}

#[node_group(fields(bytes: u32, offset: i64))]
pub enum Access {
    Load,
    Store,
}

#[node_group(fields(function: FuncRef))]
pub enum Symbol {
    Call,
    FuncAddr,
}

/// Makes Cranelift's own `&[Value]` a list of inputs.
impl Edges<Id> for Value {
    const KIND: FieldKind = FieldKind::Input;

    fn for_each(&self, visit: &mut dyn FnMut(Id)) {
        visit(Id::Value(*self));
    }

    fn for_each_mut(&mut self, _: &mut dyn FnMut(&mut Id)) {}
}

/// The values that a branch passes to one block.
pub struct BlockArguments<'a>(pub(crate) &'a DataFlowGraph, pub(crate) BlockCall);

impl Edges<Id> for BlockArguments<'_> {
    fn for_each(&self, visit: &mut dyn FnMut(Id)) {
        let values = self.1.args(&self.0.value_lists).filter_map(|argument| argument.as_value());
        values.map(Id::Value).for_each(visit);
    }

    fn for_each_mut(&mut self, _: &mut dyn FnMut(&mut Id)) {}
}

/// Every value that an instruction uses.
pub struct AllValues<'a>(pub(crate) &'a DataFlowGraph, pub(crate) Inst);

impl Edges<Id> for AllValues<'_> {
    fn for_each(&self, visit: &mut dyn FnMut(Id)) {
        self.0.inst_values(self.1).map(Id::Value).for_each(visit);
    }

    fn for_each_mut(&mut self, _: &mut dyn FnMut(&mut Id)) {}
}
