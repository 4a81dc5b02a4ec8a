//! The selector as rules: 41 of them, with guards, groups and three operand types.

use graph_ir::nodes::*;
use graph_ir::{Graph, NodeId};
use match_runtime::{Backend, Operand, match_backend, match_rule, match_rules, node_group};
use wasm_x64::nodes::*;

use super::code::{Address, Flags, Inst, Operation, Reg, Source, immediate, is_whole, log2, scale};

impl<B> Operand<B> for Address {}
impl<B> Operand<B> for Source {}
impl<B> Operand<B> for Flags {}

/// A group whose members are named as operations are.
macro_rules! operations {
    ($group:ident: $($member:ident),*) => {
        #[node_group]
        enum $group { $($member),* }

        impl $group {
            fn operation(&self) -> Operation {
                match self { $(Self::$member => Operation::$member),* }
            }
        }
    };
}

operations!(Alu: Add, Sub, Mul, And, Or, Xor);
operations!(Update: Add, Sub, And, Or, Xor);
operations!(Shift: Shl, ShrS, ShrU, Rotl);
operations!(Float: FAdd, FSub, FMul);

#[derive(Default)]
pub struct Machine {
    pub code: Vec<Inst>,
}

#[match_backend]
impl Backend for Machine {
    type Ir = Graph;
    type Value = Reg;

    fn parameter(&mut self, _: &Graph, id: NodeId) -> Option<Reg> {
        Some(id.into())
    }

    fn begin_block(&mut self, _: &Graph, block: usize) {
        self.code.push(Inst::Label(block as u32));
    }

    fn fallback(
        &mut self,
        graph: &Graph,
        node: NodeId,
        inputs: &[Reg],
    ) -> Result<Vec<Reg>, Self::Error> {
        self.pass(inputs, Inst::Rare(node.into()));
        Ok(graph.results_of(node).map(Reg::from).collect())
    }
}

impl Machine {
    #[inline]
    fn define(&mut self, id: NodeId, inst: impl FnOnce(Reg) -> Inst) -> Reg {
        self.code.push(inst(id.into()));
        id.into()
    }

    #[inline]
    fn flags(&mut self, inst: Inst, cond: Cond) -> Flags {
        self.code.push(inst);
        Flags(cond)
    }

    #[inline]
    fn pass(&mut self, arguments: &[Reg], inst: Inst) {
        self.code.extend(arguments.iter().map(|&argument| Inst::Argument(argument)));
        self.code.push(inst);
    }
}

/// Operands.
#[match_rules]
impl Machine {
    #[match_rule("(Add (Shl index Const=k) base)", when = let Some(shift) = scale(k), cost = 0)]
    fn scaled(&mut self, base: Reg, index: Reg, shift: u8) -> Address {
        Address::Indexed { base, index, shift }
    }

    #[match_rule("(Add base Const=k)", when = let Some(offset) = immediate(k), cost = 0)]
    fn displaced(&mut self, base: Reg, offset: i32) -> Address {
        Address::Base(base, offset)
    }

    #[match_rule("(Add base index)", cost = 0)]
    fn indexed(&mut self, base: Reg, index: Reg) -> Address {
        Address::Indexed { base, index, shift: 0 }
    }

    #[match_rule("Const=k", when = let Some(offset) = immediate(k), cost = 0)]
    fn absolute(&mut self, offset: i32) -> Address {
        Address::Absolute(offset)
    }

    #[match_rule("base", cost = 0)]
    fn based(&mut self, base: Reg) -> Address {
        Address::Base(base, 0)
    }

    #[match_rule("Const=k", when = let Some(value) = immediate(k), cost = 0)]
    fn in_immediate(&mut self, value: i32) -> Source {
        Source::Immediate(value)
    }

    #[match_rule("(Load=l at)", when = is_whole(l), cost = 0)]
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

    #[match_rule("(Eqz (And x y))")]
    fn no_bits(&mut self, x: Reg, y: Source) -> Flags {
        self.flags(Inst::Test(x, y), Cond::Eq)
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
    fn constant(&mut self, root: &ConstNode, root_id: NodeId) -> Reg {
        self.define(root_id, |to| Inst::Constant(to, root.value as u64))
    }

    #[match_rule("FConst")]
    fn float_constant(&mut self, root: &FConstNode, root_id: NodeId) -> Reg {
        self.define(root_id, |to| Inst::Constant(to, root.value.bits()))
    }

    #[match_rule("(Add (Shl index Const=k) base)", when = let Some(shift) = scale(k))]
    fn lea(&mut self, root_id: NodeId, base: Reg, index: Reg, shift: u8) -> Reg {
        self.define(root_id, |to| Inst::Lea(to, Address::Indexed { base, index, shift }))
    }

    #[match_rule("(Mul x Const=k)", when = let Some(count) = log2(k))]
    fn double(&mut self, root_id: NodeId, x: Reg, count: i32) -> Reg {
        self.define(root_id, |to| Inst::Binary(Operation::Shl, to, x, Source::Immediate(count)))
    }

    #[match_rule("(Sub Const{value: 0} x)")]
    fn negate(&mut self, root_id: NodeId, x: Reg) -> Reg {
        self.define(root_id, |to| Inst::Negate(to, x))
    }

    #[match_rule("(Xor x Const{value: -1})")]
    fn not(&mut self, root_id: NodeId, x: Reg) -> Reg {
        self.define(root_id, |to| Inst::Not(to, x))
    }

    #[match_rule("(And (Xor x Const{value: -1}) y)")]
    fn and_not(&mut self, root_id: NodeId, x: Reg, y: Reg) -> Reg {
        self.define(root_id, |to| Inst::Binary(Operation::AndNot, to, x, Source::Reg(y)))
    }

    #[match_rule("(Alu x y)")]
    fn arithmetic(&mut self, root: &AluNode, root_id: NodeId, x: Reg, y: Source) -> Reg {
        self.define(root_id, |to| Inst::Binary(root.kind.operation(), to, x, y))
    }

    #[match_rule("(Shift x Const=k)")]
    fn shift_by(&mut self, root: &ShiftNode, root_id: NodeId, x: Reg, k: &ConstNode) -> Reg {
        let count = Source::Immediate(k.value as i32);
        self.define(root_id, |to| Inst::Binary(root.kind.operation(), to, x, count))
    }

    #[match_rule("(Shift x y)")]
    fn shift(&mut self, root: &ShiftNode, root_id: NodeId, x: Reg, y: Reg) -> Reg {
        self.define(root_id, |to| Inst::Binary(root.kind.operation(), to, x, Source::Reg(y)))
    }

    #[match_rule("(FAdd (FMul a b) c)")]
    fn multiply_add(&mut self, root_id: NodeId, a: Reg, b: Reg, c: Reg) -> Reg {
        self.define(root_id, |to| Inst::MultiplyAdd(to, [a, b, c]))
    }

    #[match_rule("(Float x y)")]
    fn float(&mut self, root: &FloatNode, root_id: NodeId, x: Reg, y: Reg) -> Reg {
        self.define(root_id, |to| Inst::Binary(root.kind.operation(), to, x, Source::Reg(y)))
    }

    #[match_rule("(Extend x)")]
    fn extend(&mut self, root: &ExtendNode, root_id: NodeId, x: Source) -> Reg {
        self.define(root_id, |to| Inst::Extend(to, root.from, root.signed, x))
    }

    #[match_rule("(Wrap x)")]
    fn wrap(&mut self, root_id: NodeId, x: Reg) -> Reg {
        self.define(root_id, |to| Inst::Extend(to, Width::W32, false, Source::Reg(x)))
    }

    #[match_rule("(Cmp x y)", cost = 2)]
    fn compare(&mut self, root: &CmpNode, root_id: NodeId, x: Reg, y: Source) -> Reg {
        let flags = self.compared(root, x, y);
        self.define(root_id, |to| Inst::Set(to, flags))
    }

    #[match_rule("(Eqz x)", cost = 2)]
    fn is_zero(&mut self, root_id: NodeId, x: Reg) -> Reg {
        let flags = self.zero(x);
        self.define(root_id, |to| Inst::Set(to, flags))
    }

    #[match_rule("(Select flags x y)")]
    fn select(&mut self, root_id: NodeId, flags: Flags, x: Reg, y: Reg) -> Reg {
        self.define(root_id, |to| Inst::Select(to, flags, x, y))
    }
}

/// Memory and control.
#[match_rules]
impl Machine {
    #[match_rule("(Load at)")]
    fn load(&mut self, root: &LoadNode, root_id: NodeId, at: Address) -> Reg {
        self.define(root_id, |to| Inst::Load(to, root.width, root.signed, at, root.offset))
    }

    #[match_rule(
        "(Store at (Update=op (Load=l at) Const=k))",
        when = l.offset == root.offset && l.width == root.width && let Some(value) = immediate(k)
    )]
    fn update_by(&mut self, root: &StoreNode, op: &UpdateNode, at: Address, value: i32) {
        self.code.push(Inst::Update(
            op.kind.operation(),
            at,
            root.offset,
            Source::Immediate(value),
        ));
    }

    #[match_rule(
        "(Store at (Update=op (Load=l at) x))",
        when = l.offset == root.offset && l.width == root.width
    )]
    fn update(&mut self, root: &StoreNode, op: &UpdateNode, at: Address, x: Reg) {
        self.code.push(Inst::Update(op.kind.operation(), at, root.offset, Source::Reg(x)));
    }

    #[match_rule("(Store at Const=k)", when = let Some(value) = immediate(k))]
    fn store_immediate(&mut self, root: &StoreNode, at: Address, value: i32) {
        self.code.push(Inst::Store(root.width, at, root.offset, Source::Immediate(value)));
    }

    #[match_rule("(Store at x)")]
    fn store(&mut self, root: &StoreNode, at: Address, x: Reg) {
        self.code.push(Inst::Store(root.width, at, root.offset, Source::Reg(x)));
    }

    #[match_rule("GlobalGet")]
    fn global_get(&mut self, root: &GlobalGetNode, root_id: NodeId) -> Reg {
        self.define(root_id, |to| Inst::GlobalGet(to, root.global))
    }

    #[match_rule("(GlobalSet x)")]
    fn global_set(&mut self, root: &GlobalSetNode, x: Reg) {
        self.code.push(Inst::GlobalSet(root.global, x));
    }

    #[match_rule("(Call args..)")]
    fn call(&mut self, graph: &Graph, root: &CallNode, root_id: NodeId, args: &[Reg]) -> Vec<Reg> {
        self.pass(args, Inst::Call(root_id.into(), root.function));
        graph.results_of(root_id).map(Reg::from).collect()
    }

    #[match_rule("(Jump args..)")]
    fn jump(&mut self, root: &JumpNode, args: &[Reg]) {
        self.pass(args, Inst::Jump(root.target));
    }

    #[match_rule("(Branch flags [yes..] [no..])")]
    fn branch(&mut self, root: &BranchNode, flags: Flags, yes: &[Reg], no: &[Reg]) {
        self.code.extend(yes.iter().map(|&argument| Inst::Argument(argument)));
        self.pass(no, Inst::Branch(flags, root.then_block, root.else_block));
    }

    #[match_rule("(Return values..)")]
    fn ret(&mut self, values: &[Reg]) {
        self.pass(values, Inst::Return);
    }
}
