//! The extractors and constructors that `prelude.isle` declares.

use plain_ir::code::Operation::{self, *};
use plain_ir::code::{self, Address, Flags, Inst, Reg, Source};
use plain_ir::driver::Lowering;
use plain_ir::ir::{Cond, Id, Op, Type, Width};

#[allow(warnings, clippy::all, reason = "ISLE wrote it")]
pub mod generated {
    include!(concat!(env!("OUT_DIR"), "/rules.rs"));
}

type Unit = ();
type Args = Box<[Id]>;
type FoldedAddress = (Address, u8);
type FoldedSource = (Source, u8);
/// With whether they are swapped.
type Operands = (Reg, Source, bool);
type Test = (Inst, Flags);

pub trait Nodes<'a> {
    fn op(&self, id: Id) -> &'a Op;
}

impl<'a> Nodes<'a> for Lowering<'a> {
    #[inline(always)]
    fn op(&self, id: Id) -> &'a Op {
        Lowering::op(self, id)
    }
}

macro_rules! inlined {
    ($($method:item)*) => { $(#[inline(always)] $method)* };
}

impl generated::Context for Lowering<'_> {
    inlined! {
        fn has_one_use(&mut self, id: Id) -> Option<()> {
            (Lowering::uses(self, id) == 1).then_some(())
        }

        fn sinks(&mut self, id: Id) -> Option<()> {
            Lowering::sinks(self, id).then_some(())
        }

        fn immediate(&mut self, value: i64) -> Option<i32> {
            code::immediate(value)
        }

        fn byte(&mut self, value: i64) -> Option<i32> {
            code::byte(value)
        }

        fn log2(&mut self, value: i64) -> Option<i32> {
            code::log2(value)
        }

        fn scale(&mut self, value: i64) -> Option<u8> {
            code::scale(value)
        }

        fn uses(&mut self, id: Id) -> u16 {
            Lowering::uses(self, id)
        }

        fn is_whole(&mut self, ty: Type, width: Width) -> bool {
            code::is_whole(ty, width)
        }

        fn absolute(&mut self, offset: i32) -> FoldedAddress {
            (Address::Absolute(offset), 1)
        }

        fn based(&mut self, base: Id) -> FoldedAddress {
            (Address::Base(Reg(base), 0), 0)
        }

        fn displaced(&mut self, base: Id, offset: i32) -> FoldedAddress {
            (Address::Base(Reg(base), offset), 2)
        }

        fn indexed(&mut self, base: Id, index: Id) -> FoldedAddress {
            (Address::Indexed { base: Reg(base), index: Reg(index), shift: 0 }, 1)
        }

        fn scaled(&mut self, base: Id, index: Id, shift: u8) -> FoldedAddress {
            (Address::Indexed { base: Reg(base), index: Reg(index), shift }, 3)
        }

        fn in_register(&mut self, x: Id) -> FoldedSource {
            (Source::Reg(Reg(x)), 0)
        }

        fn in_immediate(&mut self, value: i32) -> FoldedSource {
            (Source::Immediate(value), 1)
        }

        fn in_memory(&mut self, (at, covered): FoldedAddress, offset: u32) -> FoldedSource {
            (Source::Memory(at, offset), covered + 1)
        }

        fn in_order(&mut self, x: Id, y: FoldedSource) -> Operands {
            (self.take(x), self.take_source(y.0), false)
        }

        fn in_better_order(&mut self, x: Id, a: FoldedSource, y: Id, b: FoldedSource) -> Operands {
            match a.1 > b.1 {
                true => (self.take(y), self.take_source(a.0), true),
                false => (self.take(x), self.take_source(b.0), false),
            }
        }

        fn compared(&mut self, cond: Cond, (x, y, is_swapped): Operands) -> Test {
            (Inst::Compare(x, y), Flags(if is_swapped { cond.swapped() } else { cond }))
        }

        fn some_bits(&mut self, (x, y, _): Operands) -> Test {
            (Inst::Test(x, y), Flags(Cond::Ne))
        }

        fn zero(&mut self, x: Id) -> Test {
            (Inst::Test(self.take(x), Source::Reg(Reg(x))), Flags(Cond::Eq))
        }

        fn not_zero(&mut self, x: Id) -> Test {
            (Inst::Test(self.take(x), Source::Reg(Reg(x))), Flags(Cond::Ne))
        }

        fn emit_constant(&mut self, to: Id, value: i64) {
            self.emit(Inst::constant(Reg(to), value));
        }

        fn emit_binary(&mut self, operation: Operation, ty: Type, to: Id, (x, y, _): Operands) {
            self.emit(Inst::Binary(operation, ty, Reg(to), x, y));
        }

        fn emit_lea(&mut self, to: Id, at: FoldedAddress) {
            let at = self.take_address(at.0);
            self.emit(Inst::Lea(Reg(to), at));
        }

        fn emit_extend(&mut self, to: Id, from: Width, signed: bool, x: FoldedSource) {
            let x = self.take_source(x.0);
            self.emit(Inst::Extend(Reg(to), from, signed, x));
        }

        fn emit_set(&mut self, to: Id, (test, flags): Test) {
            self.emit(Inst::Set(Reg(to), flags));
            self.emit(test);
        }

        fn emit_select(&mut self, to: Id, (test, flags): Test, x: Id, y: Id) {
            let (x, y) = (self.take(x), self.take(y));
            self.emit(Inst::Select(Reg(to), flags, x, y));
            self.emit(test);
        }

        fn emit_compute(&mut self, to: Id, code: u32, args: &Args) {
            self.emit(Inst::Compute(Reg(to), code));
            self.pass(args);
        }

        fn emit_load(&mut self, to: Id, width: Width, signed: bool, at: FoldedAddress, offset: u32) {
            let at = self.take_address(at.0);
            self.emit(Inst::Load(Reg(to), width, signed, at, offset));
        }

        fn emit_store(&mut self, width: Width, at: FoldedAddress, offset: u32, x: Id) {
            let (at, x) = (self.take_address(at.0), self.take(x));
            self.emit(Inst::Store(width, at, offset, x));
        }

        fn emit_store_immediate(&mut self, width: Width, at: FoldedAddress, offset: u32, k: i32) {
            let at = self.take_address(at.0);
            self.emit(Inst::StoreImmediate(width, at, offset, k));
        }

        fn emit_update(&mut self, op: Operation, width: Width, at: FoldedAddress, offset: u32, x: Id) {
            let (at, x) = (self.take_address(at.0), self.take(x));
            self.emit(Inst::Update(op, width, at, offset, x));
        }

        fn emit_update_immediate(
            &mut self,
            op: Operation,
            width: Width,
            at: FoldedAddress,
            offset: u32,
            k: i32,
        ) {
            let at = self.take_address(at.0);
            self.emit(Inst::UpdateImmediate(op, width, at, offset, k));
        }

        fn emit_call(&mut self, to: Id, callee: u32, args: &Args) {
            self.emit(Inst::Call(Reg(to), callee));
            self.pass(args);
        }

        fn emit_jump(&mut self, target: u32, args: &Args) {
            self.emit(Inst::Jump(target));
            self.pass(args);
        }

        fn emit_branch(&mut self, (test, flags): Test, yes: u32, no: u32, args: &Args) {
            self.emit(Inst::Branch(flags, yes, no));
            self.pass(args);
            self.emit(test);
        }

        fn emit_exit(&mut self, code: u32, args: &Args) {
            self.emit(Inst::Exit(code));
            self.pass(args);
        }

        fn word_of_register(&mut self, x: Id) -> u32 {
            self.take(x).0
        }

        fn word_of_constant(&mut self, value: i64) -> u32 {
            value as u32
        }

        fn word_of_binding(&mut self, value: i32) -> u32 {
            value as u32
        }

        fn emit_fused(&mut self, rule: u16, to: Id, a: u32, b: u32, c: u32, d: u32, e: u32) {
            self.emit(Inst::Fused(rule, Reg(to), [a, b, c, d, e]));
        }

        fn emit_prefix(&mut self, (): Unit, operand: FoldedSource) {
            let operand = self.take_source(operand.0);
            self.emit(Inst::Prefix(operand));
        }

        fn emit_arguments(&mut self, (): Unit, args: &Args) {
            self.pass(args);
        }
    }
}
