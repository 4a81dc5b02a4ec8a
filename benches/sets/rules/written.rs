//! The 30 hand-written rules that every set holds, with guards, groups and three operand types.

use match_runtime::{match_rule, match_rules, node_group};
use plain_ir::code::{Address, Flags, Inst, Operation, Reg, Source};
use plain_ir::code::{immediate, is_whole, log2, scale};
use plain_ir::ir::*;

use crate::Machine;

/// A group whose members are named as operations are.
macro_rules! operations {
    ($group:ident: $($member:ident),*) => {
        #[node_group(fields(ty: Type))]
        enum $group { $($member),* }

        impl $group {
            fn operation(&self) -> Operation {
                match self { $(Self::$member => Operation::$member),* }
            }
        }
    };
}

operations!(Alu: Add, Sub, Mul, And, Or, Xor, Shl, ShrS, ShrU, Rotl);
operations!(Update: Add, Sub, And, Or, Xor);

impl Machine {
    fn define(&mut self, id: Id, inst: impl FnOnce(Reg) -> Inst) -> Reg {
        self.code.push(inst(Reg(id)));
        Reg(id)
    }

    fn flags(&mut self, inst: Inst, cond: Cond) -> Flags {
        self.code.push(inst);
        Flags(cond)
    }

    pub(crate) fn pass(&mut self, args: &[Reg]) {
        self.code.extend(args.iter().map(|&argument| Inst::Argument(argument)));
    }
}

/// Operands.
#[match_rules]
impl Machine {
    #[match_rule(
        "(Add (Shl index Const=k) base)",
        when = let Some(shift) = scale(k.value),
        cost = 0
    )]
    fn scaled(&mut self, base: Reg, index: Reg, shift: u8) -> Address {
        Address::Indexed { base, index, shift }
    }

    #[match_rule("(Add base Const=k)", when = let Some(offset) = immediate(k.value), cost = 0)]
    fn displaced(&mut self, base: Reg, offset: i32) -> Address {
        Address::Base(base, offset)
    }

    #[match_rule("(Add base index)", cost = 0)]
    fn indexed(&mut self, base: Reg, index: Reg) -> Address {
        Address::Indexed { base, index, shift: 0 }
    }

    #[match_rule("Const=k", when = let Some(offset) = immediate(k.value), cost = 0)]
    fn absolute(&mut self, offset: i32) -> Address {
        Address::Absolute(offset)
    }

    #[match_rule("base", cost = 0)]
    fn based(&mut self, base: Reg) -> Address {
        Address::Base(base, 0)
    }

    #[match_rule("Const=k", when = let Some(value) = immediate(k.value), cost = 0)]
    fn in_immediate(&mut self, value: i32) -> Source {
        Source::Immediate(value)
    }

    #[match_rule("(Load=l at)", when = is_whole(l.ty, l.width), cost = 0)]
    fn in_memory(&mut self, l: &LoadNode, at: Address) -> Source {
        Source::Memory(at, l.offset)
    }

    #[match_rule("x", cost = 0)]
    fn in_register(&mut self, x: Reg) -> Source {
        Source::Reg(x)
    }

    #[match_rule("(Cmp=c x y)")]
    fn compared(&mut self, c: &CmpNode, x: Reg, y: Source) -> Flags {
        self.flags(Inst::Compare(x, y), c.cond)
    }

    #[match_rule("(Eqz x)")]
    fn zero(&mut self, x: Reg) -> Flags {
        self.flags(Inst::Test(x, Source::Reg(x)), Cond::Eq)
    }

    #[match_rule("(And x y)")]
    fn some_bits(&mut self, x: Reg, y: Source) -> Flags {
        self.flags(Inst::Test(x, y), Cond::Ne)
    }

    #[match_rule("x")]
    fn not_zero(&mut self, x: Reg) -> Flags {
        self.flags(Inst::Test(x, Source::Reg(x)), Cond::Ne)
    }
}

/// Arithmetic.
#[match_rules]
impl Machine {
    #[match_rule("Const")]
    fn constant(&mut self, root: &ConstNode, root_id: Id) -> Reg {
        self.define(root_id, |to| Inst::constant(to, root.value))
    }

    #[match_rule(
        "(Add (Shl index Const=k) base)",
        when = let Some(shift) = scale(k.value),
        priority = 1
    )]
    fn lea(&mut self, root_id: Id, base: Reg, index: Reg, shift: u8) -> Reg {
        self.define(root_id, |to| Inst::Lea(to, Address::Indexed { base, index, shift }))
    }

    #[match_rule("(Mul x Const=k)", when = let Some(count) = log2(k.value), priority = 1)]
    fn double(&mut self, root: &MulNode, root_id: Id, x: Reg, count: i32) -> Reg {
        let count = Source::Immediate(count);
        self.define(root_id, |to| Inst::Binary(Operation::Shl, root.ty, to, x, count))
    }

    #[match_rule("(Alu x y)")]
    fn arithmetic(&mut self, root: &AluNode, root_id: Id, x: Reg, y: Source) -> Reg {
        self.define(root_id, |to| Inst::Binary(root.kind.operation(), root.ty, to, x, y))
    }

    #[match_rule("(Extend x)")]
    fn extend(&mut self, root: &ExtendNode, root_id: Id, x: Source) -> Reg {
        self.define(root_id, |to| Inst::Extend(to, root.from, root.signed, x))
    }

    #[match_rule("(Cmp x y)", cost = 2)]
    fn compare(&mut self, root: &CmpNode, root_id: Id, x: Reg, y: Source) -> Reg {
        let flags = self.compared(root, x, y);
        self.define(root_id, |to| Inst::Set(to, flags))
    }

    #[match_rule("(Eqz x)", cost = 2)]
    fn is_zero(&mut self, root_id: Id, x: Reg) -> Reg {
        let flags = self.zero(x);
        self.define(root_id, |to| Inst::Set(to, flags))
    }

    #[match_rule("(Select flags x y)")]
    fn select(&mut self, root_id: Id, flags: Flags, x: Reg, y: Reg) -> Reg {
        self.define(root_id, |to| Inst::Select(to, flags, x, y))
    }

    #[match_rule("(Compute args..)")]
    fn compute(&mut self, root: &ComputeNode, root_id: Id, args: &[Reg]) -> Reg {
        self.pass(args);
        self.define(root_id, |to| Inst::Compute(to, root.code))
    }
}

/// Memory and control.
#[match_rules]
impl Machine {
    #[match_rule("(Load at)")]
    fn load(&mut self, root: &LoadNode, root_id: Id, at: Address) -> Reg {
        self.define(root_id, |to| Inst::Load(to, root.width, root.signed, at, root.offset))
    }

    #[match_rule(
        "(Store at (Update=op (Load=l at) Const=k))",
        when = l.offset == root.offset
            && l.width == root.width
            && let Some(value) = immediate(k.value)
    )]
    fn update_by(&mut self, root: &StoreNode, op: &UpdateNode, at: Address, value: i32) {
        let operation = op.kind.operation();
        self.code.push(Inst::UpdateImmediate(operation, root.width, at, root.offset, value));
    }

    #[match_rule(
        "(Store at (Update=op (Load=l at) x))",
        when = l.offset == root.offset && l.width == root.width
    )]
    fn update(&mut self, root: &StoreNode, op: &UpdateNode, at: Address, x: Reg) {
        self.code.push(Inst::Update(op.kind.operation(), root.width, at, root.offset, x));
    }

    #[match_rule("(Store at Const=k)", when = let Some(value) = immediate(k.value))]
    fn store_immediate(&mut self, root: &StoreNode, at: Address, value: i32) {
        self.code.push(Inst::StoreImmediate(root.width, at, root.offset, value));
    }

    #[match_rule("(Store at x)")]
    fn store(&mut self, root: &StoreNode, at: Address, x: Reg) {
        self.code.push(Inst::Store(root.width, at, root.offset, x));
    }

    #[match_rule("(Call args..)")]
    fn call(&mut self, root: &CallNode, root_id: Id, args: &[Reg]) -> Reg {
        self.pass(args);
        self.define(root_id, |to| Inst::Call(to, root.callee))
    }

    #[match_rule("(Jump args..)")]
    fn jump(&mut self, root: &JumpNode, args: &[Reg]) {
        self.pass(args);
        self.code.push(Inst::Jump(root.target));
    }

    #[match_rule("(Branch flags args..)")]
    fn branch(&mut self, root: &BranchNode, flags: Flags, args: &[Reg]) {
        self.pass(args);
        self.code.push(Inst::Branch(flags, root.yes, root.no));
    }

    #[match_rule("(Exit args..)")]
    fn exit(&mut self, root: &ExitNode, args: &[Reg]) {
        self.pass(args);
        self.code.push(Inst::Exit(root.code));
    }
}
