//! The 30 hand-written rules as a hand-written `match`.

use plain_ir::Selector;
use plain_ir::code::{Address, Flags, Inst, Operation, Reg, Source};
use plain_ir::code::{immediate, is_whole, log2, scale};
use plain_ir::driver::{Driver, Lowering};
use plain_ir::ir::{Cond, Function, Id, Op, Type, Width};

#[derive(Default)]
pub struct ByHand(Driver);

impl Selector for ByHand {
    fn lower(&mut self, function: &Function) -> &[Inst] {
        lower_by_hand(&mut self.0, function)
    }
}

#[inline(never)]
#[expect(clippy::redundant_closure, reason = "without it, `select` is not inlined")]
fn lower_by_hand<'a>(driver: &'a mut Driver, function: &Function) -> &'a [Inst] {
    driver.lower(
        function,
        #[inline(always)]
        |cx, id| select(cx, id),
    )
}

#[inline(always)]
fn select(cx: &mut Lowering<'_>, id: Id) {
    let to = Reg(id);
    match *cx.op(id) {
        Op::Parameter => {}
        Op::Const { value, .. } => cx.emit(Inst::constant(to, value)),
        Op::Add { ty, x, y } => match scaled(cx, x, y).or_else(|| scaled(cx, y, x)) {
            Some(address) => {
                let address = cx.take_address(address);
                cx.emit(Inst::Lea(to, address));
            }
            None => commutative(cx, Operation::Add, ty, to, x, y),
        },
        Op::Mul { ty, x, y } => {
            let doubled = |x, k| Some((x, log2(constant(cx, k)?)?));
            match doubled(x, y).or_else(|| doubled(y, x)) {
                Some((x, count)) => {
                    let x = cx.take(x);
                    cx.emit(Inst::Binary(Operation::Shl, ty, to, x, Source::Immediate(count)));
                }
                None => commutative(cx, Operation::Mul, ty, to, x, y),
            }
        }
        Op::And { ty, x, y } => commutative(cx, Operation::And, ty, to, x, y),
        Op::Or { ty, x, y } => commutative(cx, Operation::Or, ty, to, x, y),
        Op::Xor { ty, x, y } => commutative(cx, Operation::Xor, ty, to, x, y),
        Op::Sub { ty, x, y } => ordered(cx, Operation::Sub, ty, to, x, y),
        Op::Shl { ty, x, y } => ordered(cx, Operation::Shl, ty, to, x, y),
        Op::ShrS { ty, x, y } => ordered(cx, Operation::ShrS, ty, to, x, y),
        Op::ShrU { ty, x, y } => ordered(cx, Operation::ShrU, ty, to, x, y),
        Op::Rotl { ty, x, y } => ordered(cx, Operation::Rotl, ty, to, x, y),
        Op::Cmp { cond, x, y } => {
            let (test, flags) = compare(cx, cond, x, y);
            cx.emit(Inst::Set(to, flags));
            cx.emit(test);
        }
        Op::Eqz { x } => {
            let test = test_whole(cx, x);
            cx.emit(Inst::Set(to, Flags(Cond::Eq)));
            cx.emit(test);
        }
        Op::Select { test, x, y } => {
            let ((test, flags), x, y) = (flags(cx, test), cx.take(x), cx.take(y));
            cx.emit(Inst::Select(to, flags, x, y));
            cx.emit(test);
        }
        Op::Extend { from, signed, x } => {
            let x = cx.take_source(source(cx, x).0);
            cx.emit(Inst::Extend(to, from, signed, x));
        }
        Op::Load { width, signed, offset, address: at, .. } => {
            let at = cx.take_address(address(cx, at, 1).0);
            cx.emit(Inst::Load(to, width, signed, at, offset));
        }
        Op::Store { width, offset, address, value } => store(cx, width, offset, address, value),
        Op::Compute { code, ref args } => {
            cx.emit(Inst::Compute(to, code));
            cx.pass(args);
        }
        Op::Call { callee, ref args } => {
            cx.emit(Inst::Call(to, callee));
            cx.pass(args);
        }
        Op::Jump { target, ref args } => {
            cx.emit(Inst::Jump(target));
            cx.pass(args);
        }
        Op::Branch { test, yes, no, ref args } => {
            let (test, flags) = flags(cx, test);
            cx.emit(Inst::Branch(flags, yes, no));
            cx.pass(args);
            cx.emit(test);
        }
        Op::Exit { code, ref args } => {
            cx.emit(Inst::Exit(code));
            cx.pass(args);
        }
    }
}

#[inline(always)]
fn ordered(cx: &mut Lowering<'_>, operation: Operation, ty: Type, to: Reg, x: Id, y: Id) {
    let (x, y) = (cx.take(x), cx.take_source(source(cx, y).0));
    cx.emit(Inst::Binary(operation, ty, to, x, y));
}

#[inline(always)]
fn commutative(cx: &mut Lowering<'_>, operation: Operation, ty: Type, to: Reg, x: Id, y: Id) {
    let (x, y, _) = either_order(cx, x, y);
    cx.emit(Inst::Binary(operation, ty, to, x, y));
}

#[inline(always)]
fn store(cx: &mut Lowering<'_>, width: Width, offset: u32, at: Id, value: Id) {
    let is_same_cell = |load| {
        matches!(*cx.op(load), Op::Load { width: w, offset: o, address, .. }
            if address == at && o == offset && w == width && cx.sinks(load))
    };
    let other = |operation, x, y, swaps: bool| match () {
        () if cx.uses(value) != 1 => None,
        () if is_same_cell(x) => Some((operation, y)),
        () => (swaps && is_same_cell(y)).then_some((operation, x)),
    };
    let update = match *cx.op(value) {
        Op::Const { value, .. } if let Some(value) = immediate(value) => {
            let at = cx.take_address(address(cx, at, 1).0);
            return cx.emit(Inst::StoreImmediate(width, at, offset, value));
        }
        Op::Add { x, y, .. } => other(Operation::Add, x, y, true),
        Op::Sub { x, y, .. } => other(Operation::Sub, x, y, false),
        Op::And { x, y, .. } => other(Operation::And, x, y, true),
        Op::Or { x, y, .. } => other(Operation::Or, x, y, true),
        Op::Xor { x, y, .. } => other(Operation::Xor, x, y, true),
        _ => None,
    };
    let Some((operation, x)) = update else {
        let (at, value) = (cx.take_address(address(cx, at, 1).0), cx.take(value));
        return cx.emit(Inst::Store(width, at, offset, value));
    };
    let at = cx.take_address(address(cx, at, 2).0);
    let inst = match constant(cx, x).and_then(immediate) {
        Some(value) => Inst::UpdateImmediate(operation, width, at, offset, value),
        None => Inst::Update(operation, width, at, offset, cx.take(x)),
    };
    cx.emit(inst);
}

/// The instruction that sets the flags for `id`, and their meaning.
#[inline(always)]
fn flags(cx: &mut Lowering<'_>, id: Id) -> (Inst, Flags) {
    match *cx.op(id) {
        Op::Cmp { cond, x, y } if cx.uses(id) == 1 => compare(cx, cond, x, y),
        Op::Eqz { x } if cx.uses(id) == 1 => (test_whole(cx, x), Flags(Cond::Eq)),
        Op::And { x, y, .. } if cx.uses(id) == 1 => {
            let (x, y, _) = either_order(cx, x, y);
            (Inst::Test(x, y), Flags(Cond::Ne))
        }
        _ => (test_whole(cx, id), Flags(Cond::Ne)),
    }
}

#[inline(always)]
fn compare(cx: &mut Lowering<'_>, cond: Cond, x: Id, y: Id) -> (Inst, Flags) {
    let (x, y, is_swapped) = either_order(cx, x, y);
    (Inst::Compare(x, y), Flags(if is_swapped { cond.swapped() } else { cond }))
}

#[inline(always)]
fn test_whole(cx: &mut Lowering<'_>, id: Id) -> Inst {
    let x = cx.take(id);
    Inst::Test(x, Source::Reg(x))
}

/// Takes two inputs in the order that covers more, and says whether that is the swapped one.
#[inline(always)]
fn either_order(cx: &mut Lowering<'_>, x: Id, y: Id) -> (Reg, Source, bool) {
    let (first, second) = (source(cx, x), source(cx, y));
    match first.1 > second.1 {
        true => (cx.take(y), cx.take_source(first.0), true),
        false => (cx.take(x), cx.take_source(second.0), false),
    }
}

/// The operand at `id`, and how many nodes it covers.
#[inline(always)]
fn source(cx: &Lowering<'_>, id: Id) -> (Source, u8) {
    match *cx.op(id) {
        Op::Const { value, .. } if let Some(value) = immediate(value) => {
            (Source::Immediate(value), 1)
        }
        Op::Load { ty, width, offset, address: at, .. } if cx.sinks(id) && is_whole(ty, width) => {
            let (at, covered) = address(cx, at, 1);
            (Source::Memory(at, offset), covered + 1)
        }
        _ => (Source::Reg(Reg(id)), 0),
    }
}

/// The address at `id`, to which the instruction has `edges`, and how many nodes it covers.
#[inline(always)]
fn address(cx: &Lowering<'_>, id: Id, edges: u16) -> (Address, u8) {
    match *cx.op(id) {
        Op::Const { value, .. } if let Some(offset) = immediate(value) => {
            (Address::Absolute(offset), 1)
        }
        Op::Add { x, y, .. } if cx.uses(id) == edges => {
            let displaced = |base, k| Some(Address::Base(Reg(base), immediate(constant(cx, k)?)?));
            if let Some(address) = scaled(cx, x, y).or_else(|| scaled(cx, y, x)) {
                (address, 3)
            } else if let Some(address) = displaced(x, y).or_else(|| displaced(y, x)) {
                (address, 2)
            } else {
                (Address::Indexed { base: Reg(x), index: Reg(y), shift: 0 }, 1)
            }
        }
        _ => (Address::Base(Reg(id), 0), 0),
    }
}

#[inline(always)]
fn scaled(cx: &Lowering<'_>, shl: Id, base: Id) -> Option<Address> {
    let Op::Shl { x, y, .. } = *cx.op(shl) else { return None };
    let shift = scale(constant(cx, y)?).filter(|_| cx.uses(shl) == 1)?;
    Some(Address::Indexed { base: Reg(base), index: Reg(x), shift })
}

#[inline(always)]
fn constant(cx: &Lowering<'_>, id: Id) -> Option<i64> {
    if let Op::Const { value, .. } = *cx.op(id) { Some(value) } else { None }
}
