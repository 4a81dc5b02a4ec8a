//! What instructions mean, as terms. A float register is its low 64 bits.
//!
//! Whatever the processor leaves undefined, or this model leaves out, is a new input. So code that
//! depends on it is never proved.

use graph_ir::Type;
use iced_x86::Mnemonic::{self, *};
use match_verify::graph::{canonical, check_bounds};
use match_verify::{State, Term};
use rustc_hash::FxHashMap;

use super::MODULE;
use crate::TrapKind;
use crate::x64::abi::{CONTEXT, HEAP, Layout, Location, Locations};
use crate::x64::{Arg, Cc, Class, Edge, Function, Inst, Mem, Name, Place, Reg, Size};

pub const CONDITIONS: [Cc; 14] = {
    use Cc::*;
    [B, Ae, E, Ne, Be, A, S, Ns, P, Np, L, Ge, Le, G]
};

#[derive(Clone, Copy, Default)]
struct Flags<'t> {
    carry: Option<Term<'t>>,
    zero: Option<Term<'t>>,
    sign: Option<Term<'t>>,
    overflow: Option<Term<'t>>,
    parity: Option<Term<'t>>,
}

struct Processor<'a, 't> {
    function: &'a Function,
    results: &'a [Type],
    registers: FxHashMap<u32, Term<'t>>,
    /// The stack words that are shared with the caller.
    incoming: FxHashMap<u32, Term<'t>>,
    flags: Flags<'t>,
    unknowns: usize,
}

/// Calls a function without loops. `None` if it has an instruction without a model.
pub fn run<'t>(
    function: &Function,
    arguments: &[(Type, Term<'t>)],
    results: &[Type],
    state: &mut State<'t>,
) -> Option<Vec<Term<'t>>> {
    let (registers, incoming, flags) = Default::default();
    let mut processor = Processor { function, results, registers, incoming, flags, unknowns: 0 };
    let (mut locations, mut in_registers) = (Locations::default(), Vec::new());
    for &(ty, value) in arguments {
        let whole = if ty.is_float() { processor.pad(value, state) } else { value.unsigned(64) };
        match locations.assign(class(ty)) {
            Location::Stack(slot) => _ = processor.incoming.insert(slot, whole),
            _ => in_registers.push(whole),
        }
    }
    processor.block(0, &in_registers, state)
}

fn class(ty: Type) -> Class {
    if ty.is_float() { Class::Float } else { Class::Int }
}

fn bits(size: Size) -> u32 {
    size.bits().min(64) as u32
}

fn sign(x: Term<'_>) -> Term<'_> {
    x.extract(x.width() - 1, 1)
}

/// Whether the floats are unordered, whether they are equal, and whether `x` is less.
fn compare_floats<'t>(x: Term<'t>, y: Term<'t>) -> [Term<'t>; 3] {
    let [x_size, y_size] = [x, y].map(|it| it.extract(0, it.width() - 1));
    let infinity = x_size.constant(if x.width() == 32 { 0xff << 23 } else { 0x7ff << 52 });
    let unordered = infinity.lt_u(x_size) | infinity.lt_u(y_size);
    let equal = x.equals(y) | (x_size | y_size).is(0);
    let less = sign(x).select(!sign(y) | y_size.lt_u(x_size), !sign(y) & x_size.lt_u(y_size));
    [unordered, !unordered & equal, !unordered & !equal & less]
}

impl<'t> Processor<'_, 't> {
    fn block(
        &mut self,
        number: usize,
        arguments: &[Term<'t>],
        state: &mut State<'t>,
    ) -> Option<Vec<Term<'t>>> {
        let block = &self.function.blocks[number];
        for (&parameter, &value) in block.params.iter().zip(arguments) {
            self.set(parameter.sized(Size::Qword), value, state)?;
        }
        let (last, body) = block.insts.split_last()?;
        body.iter().try_for_each(|inst| self.step(inst, state))?;
        let always = state.constant(1, 1);
        let arms = match last {
            Inst::Return(registers) => return self.returned(registers, state),
            Inst::Trap(trap) => {
                state.trap_if(always, &trap.to_string());
                Vec::new()
            }
            Inst::Jump(edge) => vec![(always, edge.clone())],
            Inst::Branch(cc, edges) => {
                let holds = self.condition(*cc, state);
                vec![(holds, edges[0].clone()), (!holds, edges[1].clone())]
            }
            Inst::Switch { index, targets } => {
                let index = self.get(index.sized(Size::Qword))?;
                state.trap_if(!index.lt_u(index.constant(targets.len() as i128)), "a wild jump");
                let arm = |(nth, &block)| (index.is(nth), Edge { block, args: Vec::new() });
                (0..).zip(targets).map(arm).collect()
            }
            _ => return None,
        };
        let mut merged = Vec::new();
        for (condition, Edge { block, args }) in arms {
            let args: Vec<_> =
                args.iter().map(|reg| self.get(reg.sized(Size::Qword))).collect::<Option<_>>()?;
            let results = state.only_if(condition, |state| self.block(block, &args, state))?;
            merged.extend(results.iter().skip(merged.len()));
            merged
                .iter_mut()
                .zip(results)
                .for_each(|(old, new)| *old = condition.select(new, *old));
        }
        Some(merged)
    }

    fn returned(&mut self, registers: &[Reg], state: &mut State<'t>) -> Option<Vec<Term<'t>>> {
        let (mut locations, mut registers, mut values) =
            (Locations::default(), registers.iter(), Vec::new());
        for &ty in self.results {
            let width = graph_ir::nodes::Width::of(ty).bits();
            let value = match locations.assign(class(ty)) {
                Location::Stack(slot) => self.incoming.get(&slot)?.extract(0, width),
                _ => {
                    let whole = self.get(registers.next()?.sized(Size::Qword))?;
                    if ty == Type::I32 {
                        state.trap_if(!whole.extract(32, 32).is(0), "an i32 with an upper half");
                    }
                    whole.extract(0, width)
                }
            };
            values.push(if ty.is_float() { canonical(value) } else { value });
        }
        Some(values)
    }

    fn step(&mut self, inst: &Inst, state: &mut State<'t>) -> Option<()> {
        match *inst {
            Inst::Define { op: Lea, dst, args: [Some(Arg::Mem(mem)), None] } => {
                let sum = self.sum(mem.place, None, state)?;
                self.set(dst, sum.extract(0, bits(dst.size)), state)
            }
            Inst::Define { op, dst, args } => {
                let value = self.define(op, dst, args, state)?;
                self.set(dst, value, state)
            }
            Inst::Modify { op, dst, x, args } => {
                // The bitwise instructions work on the whole of a float register.
                let is_bitwise = matches!(op, Andps | Andnps | Orps | Xorps);
                let dst = if is_bitwise { dst.sized(Size::Qword) } else { dst };
                let value = self.modify(op, self.get(x.sized(dst.size))?, args, state)?;
                self.set(dst, value, state)
            }
            Inst::Effect { op: Mov | Movss | Movsd, args: [Some(Arg::Mem(to)), Some(from)] } => {
                let value = self.read(from, bits(to.size), state)?;
                self.write(to, value, state)
            }
            Inst::Effect { op, args: [Some(first), second] } => {
                let x = self.read(first, 64, state)?;
                let value = self.modify(op, x, [second, None], state)?;
                match (op, first) {
                    (Cmp | Test | Ucomiss | Ucomisd, _) => Some(()),
                    (_, Arg::Mem(to)) => self.write(to, value, state),
                    _ => None,
                }
            }
            Inst::Wide { op, dst, low, high, y } => {
                let (y, low) = (self.read(y, 64, state)?, self.get(low)?);
                let [rax, rdx] = wide(op, low, high.and_then(|high| self.get(high)), y, state)?;
                self.flags = Flags::default();
                self.set(dst[0], rax, state).and(self.set(dst[1], rdx, state))
            }
            Inst::TrapIf(cc, trap) => {
                let holds = self.condition(cc, state);
                state.trap_if(holds, &trap.to_string());
                Some(())
            }
            _ => None,
        }
    }

    /// An instruction that only writes its first operand.
    fn define(
        &mut self,
        op: Mnemonic,
        dst: Reg,
        args: [Option<Arg>; 2],
        state: &mut State<'t>,
    ) -> Option<Term<'t>> {
        if let Some(&cc) = CONDITIONS.iter().find(|cc| cc.set() == op) {
            return Some(self.condition(cc, state).unsigned(8));
        }
        let width = bits(dst.size);
        let x = self.read(args[0]?, width, state)?;
        let value = match op {
            Mov | Movss | Movsd | Movaps | Movq => return Some(x),
            Movd => return Some(x.extract(0, 32)),
            Movzx => return Some(x.unsigned(width)),
            Movsx | Movsxd => return Some(x.signed(width)),
            Shlx | Shrx | Sarx | Rorx => return shift(op, x, self.read(args[1]?, width, state)?),
            Imul => x * self.read(args[1]?, width, state)?,
            Andn => !x & self.read(args[1]?, width, state)?,
            Blsr => x & (x - 1),
            Blsi => x & -x,
            Blsmsk => x ^ (x - 1),
            Popcnt => x.count_ones(),
            Lzcnt => x.leading_zeros(),
            Tzcnt => x.trailing_zeros(),
            Bsr | Bsf => {
                let last = x.constant(i128::from(width) - 1);
                let index = if op == Bsf { x.trailing_zeros() } else { last - x.leading_zeros() };
                self.flags = Flags { zero: Some(x.is(0)), ..Flags::default() };
                // For zero, not even the upper half is written.
                return Some(x.is(0).select(self.unknown(64, state), index.unsigned(64)));
            }
            _ => return None,
        };
        self.flags = Flags::default();
        Some(value)
    }

    /// An instruction that reads its first operand, `x`.
    fn modify(
        &mut self,
        op: Mnemonic,
        x: Term<'t>,
        args: [Option<Arg>; 2],
        state: &mut State<'t>,
    ) -> Option<Term<'t>> {
        let (x, y) = match (op, args[0]) {
            (Not, _) => return Some(!x),
            (Neg, _) => (x.constant(0), x),
            (Andps | Andnps | Orps | Xorps, Some(Arg::Reg(y))) => {
                (x, self.get(y.sized(Size::Qword))?)
            }
            (_, y) => (x, self.read(y?, x.width(), state)?),
        };
        if let Some(&cc) = CONDITIONS.iter().find(|cc| cc.cmov() == op) {
            return Some(self.condition(cc, state).select(y, x));
        }
        let clear = state.constant(1, 0);
        let (value, carry, overflow) = match op {
            Add => (x + y, (x + y).lt_u(x), sign(!(x ^ y) & (x ^ (x + y)))),
            Sub | Cmp | Neg => (x - y, x.lt_u(y), sign((x ^ y) & (x ^ (x - y)))),
            And | Test => (x & y, clear, clear),
            Or => (x | y, clear, clear),
            Xor => (x ^ y, clear, clear),
            Andps => return Some(x & y),
            Andnps => return Some(!x & y),
            Orps => return Some(x | y),
            Xorps => return Some(x ^ y),
            Cmpss | Cmpsd => {
                let [unordered, equal, less] = compare_floats(x, y);
                let holds = match args[1]? {
                    Arg::Imm(0) => equal,
                    Arg::Imm(1) => less,
                    Arg::Imm(3) => unordered,
                    _ => return None,
                };
                return Some(holds.signed(x.width()));
            }
            Ucomiss | Ucomisd => {
                let [unordered, equal, less] = compare_floats(x, y);
                let [carry, zero, sign, overflow, parity] =
                    [unordered | less, unordered | equal, clear, clear, unordered].map(Some);
                self.flags = Flags { carry, zero, sign, overflow, parity };
                return Some(x);
            }
            _ => {
                self.flags = Flags::default();
                return if op == Imul { Some(x * y) } else { shift(op, x, y) };
            }
        };
        let [carry, zero, sign, overflow] = [carry, value.is(0), sign(value), overflow].map(Some);
        self.flags = Flags { carry, zero, sign, overflow, parity: None };
        Some(value)
    }

    fn condition(&mut self, cc: Cc, state: &State<'t>) -> Term<'t> {
        let Flags { carry, zero, sign, overflow, parity } = self.flags;
        let mut flag = |known: Option<Term<'t>>| known.unwrap_or_else(|| self.unknown(1, state));
        match cc {
            Cc::B => flag(carry),
            Cc::E => flag(zero),
            Cc::Be => flag(carry) | flag(zero),
            Cc::S => flag(sign),
            Cc::P => flag(parity),
            Cc::L => flag(sign) ^ flag(overflow),
            Cc::Le => flag(zero) | (flag(sign) ^ flag(overflow)),
            Cc::Ae => !self.condition(Cc::B, state),
            Cc::Ne => !self.condition(Cc::E, state),
            Cc::A => !self.condition(Cc::Be, state),
            Cc::Ns => !self.condition(Cc::S, state),
            Cc::Np => !self.condition(Cc::P, state),
            Cc::Ge => !self.condition(Cc::L, state),
            Cc::G => !self.condition(Cc::Le, state),
        }
    }

    fn unknown(&mut self, width: u32, state: &State<'t>) -> Term<'t> {
        self.unknowns += 1;
        state.get(&format!("unknown {}", self.unknowns), width)
    }

    /// `low` beneath unknown bits.
    fn pad(&mut self, low: Term<'t>, state: &State<'t>) -> Term<'t> {
        if low.width() == 64 { low } else { self.unknown(64 - low.width(), state).concat(low) }
    }

    fn get(&self, reg: Reg) -> Option<Term<'t>> {
        let Name::Virtual(number) = reg.name else { return None };
        Some(self.registers.get(&number)?.extract(0, bits(reg.size)))
    }

    fn set(&mut self, reg: Reg, value: Term<'t>, state: &State<'t>) -> Option<()> {
        let Name::Virtual(number) = reg.name else { return None };
        let clears = reg.class == Class::Int && value.width() == 32;
        let whole = if clears { value.unsigned(64) } else { self.pad(value, state) };
        self.registers.insert(number, whole);
        Some(())
    }

    /// An immediate gets `width` bits, and any other operand has its own.
    fn read(&mut self, arg: Arg, width: u32, state: &mut State<'t>) -> Option<Term<'t>> {
        let mem = match arg {
            Arg::Imm(value) => return Some(state.constant(width, value)),
            Arg::Reg(reg) => return self.get(reg),
            Arg::Mem(mem) => mem,
        };
        let width = bits(mem.size);
        Some(match (mem.place, global(mem)) {
            (_, Some(name)) => state.get(&name, width),
            (Place::Constant(value), _) => state.constant(width, value),
            (Place::Incoming(slot), _) => self.incoming.get(&slot)?.extract(0, width),
            _ => {
                let address = self.access(mem, state)?;
                state.load(address, width / 8)
            }
        })
    }

    fn write(&mut self, mem: Mem, value: Term<'t>, state: &mut State<'t>) -> Option<()> {
        match (mem.place, global(mem)) {
            (_, Some(name)) => state.set(&name, value),
            (Place::Incoming(slot), _) => {
                let word = self.pad(value, state);
                self.incoming.insert(slot, word);
            }
            _ => {
                let address = self.access(mem, state)?;
                state.store(address, value);
            }
        }
        Some(())
    }

    /// An address in linear memory, past whose end the guard pages trap.
    fn access(&mut self, mem: Mem, state: &mut State<'t>) -> Option<Term<'t>> {
        let address = self.sum(mem.place, Some(HEAP), state)?;
        check_bounds(state, address, mem.size as u32);
        Some(address)
    }

    /// The address, less `origin`, which must be its base.
    fn sum(&self, place: Place, origin: Option<Reg>, state: &State<'t>) -> Option<Term<'t>> {
        let Place::Sum { base, index, offset } = place else { return None };
        let whole = |reg: Reg| self.get(reg.sized(Size::Qword));
        let base = match (base, origin) {
            (Some(base), None) => whole(base)?,
            _ => (base == origin).then(|| state.constant(64, 0))?,
        };
        let index = match index {
            Some((index, scale)) => whole(index)? << i128::from(scale.ilog2()),
            None => state.constant(64, 0),
        };
        Some(base + index + i128::from(offset))
    }
}

/// The name of the module's own global that is there.
fn global(mem: Mem) -> Option<String> {
    let Place::Sum { base: Some(CONTEXT), index: None, offset } = mem.place else { return None };
    let global = (offset as usize / 8).checked_sub(Layout::of(&MODULE).globals)?;
    (MODULE.imported_globals()..MODULE.globals.len())
        .contains(&global)
        .then(|| format!("global {global}"))
}

fn shift<'t>(op: Mnemonic, x: Term<'t>, count: Term<'t>) -> Option<Term<'t>> {
    let count = count.unsigned(x.width()) & if x.width() == 64 { 63 } else { 31 };
    Some(match op {
        Shl | Shlx => x << count,
        Shr | Shrx => x.shr_u(count),
        Sar | Sarx => x.shr_s(count),
        Rol => x.rotate_left(count),
        Ror | Rorx => x.rotate_left(-count),
        _ => return None,
    })
}

/// What a multiplication or a division leaves in `rax` and `rdx`.
fn wide<'t>(
    op: Mnemonic,
    low: Term<'t>,
    high: Option<Term<'t>>,
    y: Term<'t>,
    state: &mut State<'t>,
) -> Option<[Term<'t>; 2]> {
    let (width, is_signed) = (y.width(), matches!(op, Imul | Idiv));
    let extend = |x: Term<'t>, width| if is_signed { x.signed(width) } else { x.unsigned(width) };
    if matches!(op, Mul | Imul) {
        let product = extend(low, 2 * width) * extend(y, 2 * width);
        return Some([product.extract(0, width), product.extract(width, width)]);
    }
    // No solver relates a division to one of twice the width, so the usual case stays narrow.
    let extension =
        if is_signed { low.shr_s(low.constant(i128::from(width) - 1)) } else { low.constant(0) };
    let is_narrow = high?.equals(extension).value() == Some(1);
    let (x, y) = if is_narrow { (low, y) } else { (high?.concat(low), extend(y, 2 * width)) };
    let [quotient, remainder] =
        if is_signed { [x.div_s(y), x.rem_s(y)] } else { [x.div_u(y), x.rem_u(y)] };
    let wraps = state.constant(1, is_signed) & x.is(1 << (x.width() - 1)) & y.is(-1);
    let fits = extend(quotient.extract(0, width), x.width()).equals(quotient);
    state.trap_if(y.is(0) | wraps | !fits, &TrapKind::Overflow.to_string());
    Some([quotient.extract(0, width), remainder.extract(0, width)])
}
