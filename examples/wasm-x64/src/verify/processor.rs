//! Checks the model of x86 against this processor, one form of an instruction at a time.
//!
//! Each form runs on three arguments, and then stores its results and every condition. Whatever
//! the model says of those bytes must be what the processor stored.

use graph_ir::Type::I64;
use iced_x86::Mnemonic::{self, *};
use match_verify::{State, Terms};

use super::x86::{self, CONDITIONS};
use super::{MODULE, execute, wat};
use crate::machine::{Emitter, allocate};
use crate::x64::Size::{self, Byte, Dword, Qword, Word};
use crate::x64::abi::HEAP;
use crate::x64::{Arg, Block, Class, Features, Function, Inst, Mem, Name, Place, Reg};
use crate::{Module, Store, TrapKind, Value};

/// Two results, the memory operand, and the conditions.
const BYTES: usize = 24 + CONDITIONS.len();

const fn reg(number: u32, class: Class, size: Size) -> Reg {
    Reg { name: Name::Virtual(number), class, size }
}

fn heap(offset: i32, size: Size) -> Mem {
    Place::Sum { base: Some(HEAP), index: None, offset }.sized(size)
}

/// The registers 0 to 2 hold the arguments, 3 and 4 the first two as floats, and 5 and 6 results.
fn forms() -> Vec<Inst> {
    let mut forms = Vec::new();
    for (class, size) in
        [Class::Int, Class::Float].into_iter().flat_map(|it| [(it, Dword), (it, Qword)])
    {
        let first = if class == Class::Int { 0 } else { 3 };
        let [x, y, dst] = [first, first + 1, 5].map(|number| reg(number, class, size));
        let sources = [y.into(), heap(16, size).into(), Arg::Imm(-2), Arg::Imm(33), Arg::Imm(0)];
        let mut define = |ops: &[Mnemonic], args: &[[Option<Arg>; 2]]| {
            forms.extend(
                ops.iter()
                    .flat_map(|&op| args.iter().map(move |&args| Inst::Define { op, dst, args })),
            );
        };
        let (one, two) =
            (sources.map(|it| [Some(it), None]), sources.map(|it| [Some(x.into()), Some(it)]));
        let other =
            if class == Class::Int { reg(3, Class::Float, size) } else { reg(0, Class::Int, size) };
        define(&[size.pick(Movd, Movq)], &[[Some(other.into()), None]]);
        if class == Class::Float {
            define(&[size.pick(Movss, Movsd)], &one[1..2]);
            define(&[Movaps], &one[..1]);
            forms.extend([Andps, Andnps, Orps, Xorps].map(|op| Inst::Modify {
                op,
                dst,
                x,
                args: one[0],
            }));
            for (source, predicate) in [(0, 0), (1, 1), (0, 3)] {
                let args = [Some(sources[source]), Some(Arg::Imm(predicate))];
                forms.push(Inst::Modify { op: size.pick(Cmpss, Cmpsd), dst, x, args });
                forms.push(Inst::Effect { op: size.pick(Ucomiss, Ucomisd), args: two[source] });
            }
            continue;
        }
        define(&[Mov, Popcnt, Lzcnt, Tzcnt, Bsr, Bsf, Blsr, Blsi, Blsmsk], &one);
        define(&[Imul, Andn, Shlx, Shrx, Sarx, Rorx], &two);
        for from in [Byte, Word, Dword].into_iter().filter(|&from| from < size) {
            define(
                &[Movzx, Movsx, Movsxd],
                &[y.sized(from).into(), heap(16, from).into()].map(|it| [Some(it), None]),
            );
        }
        let sum =
            Place::Sum { base: Some(x.sized(Qword)), index: Some((y.sized(Qword), 4)), offset: -9 };
        define(&[Lea], &[[Some(sum.sized(size).into()), None]]);
        for op in [Add, Sub, And, Or, Xor, Imul].into_iter().chain(CONDITIONS.map(|cc| cc.cmov())) {
            forms.extend(one.map(|args| Inst::Modify { op, dst, x, args }));
        }
        for op in [Shl, Shr, Sar, Rol, Ror] {
            let counts = [y.sized(Byte).into(), Arg::Imm(0), Arg::Imm(1), Arg::Imm(33)];
            forms.extend(counts.map(|count| Inst::Modify {
                op,
                dst,
                x,
                args: [Some(count), None],
            }));
        }
        forms.extend([Neg, Not].map(|op| Inst::Modify { op, dst, x, args: [None, None] }));
        forms.extend(
            [Cmp, Test].into_iter().flat_map(|op| two.map(|args| Inst::Effect { op, args })),
        );
        for (op, high) in [(Mul, false), (Imul, false), (Div, true), (Idiv, true)] {
            let (dst, high) = ([dst, reg(6, class, size)], high.then_some(reg(2, class, size)));
            forms.push(Inst::Wide { op, dst, low: x, high, y: y.into() });
        }
    }
    for op in [Mov, Add, Sub, And, Or, Xor, Cmp, Test] {
        for size in [Byte, Word, Dword, Qword] {
            let sources = [reg(0, Class::Int, size).into(), Arg::Imm(-3)];
            forms.extend(
                sources
                    .map(|it| Inst::Effect { op, args: [Some(heap(16, size).into()), Some(it)] }),
            );
        }
    }
    forms
}

fn harness(form: &Inst) -> Function {
    let [a, b, c] = [0, 1, 2].map(|number| reg(number, Class::Int, Qword));
    let float = |number, from: Reg| Inst::Define {
        op: Movq,
        dst: reg(number, Class::Float, Qword),
        args: [Some(from.into()), None],
    };
    let store = |offset, from: Reg| Inst::copy(heap(offset, from.size).into(), from.into());
    let compare = Inst::Effect { op: Cmp, args: [Some(c.into()), Some(b.into())] };
    let mut insts = vec![float(3, a), float(4, b), store(16, b), compare, form.clone()];
    let results = match *form {
        Inst::Define { dst, .. } | Inst::Modify { dst, .. } => vec![dst],
        Inst::Wide { dst, .. } => dst.to_vec(),
        _ => Vec::new(),
    };
    let whole = |it: Reg| if it.class == Class::Int { it.sized(Qword) } else { it };
    insts.extend(
        [0, 8].into_iter().zip(results).map(|(offset, result)| store(offset, whole(result))),
    );
    for (nth, cc) in (0..).zip(CONDITIONS) {
        let dst = reg(7 + nth, Class::Int, Byte);
        insts.extend([
            Inst::Define { op: cc.set(), dst, args: [None, None] },
            store(24 + nth as i32, dst),
        ]);
    }
    insts.push(Inst::Return(Vec::new()));
    Function {
        blocks: vec![Block { params: vec![a, b, c], insts }],
        registers: 7 + CONDITIONS.len() as u32,
    }
}

fn is_encodable(function: &Function) -> bool {
    let mut function = function.clone();
    allocate(&mut function, false).is_ok()
        && Emitter::new(&MODULE).function(wat::WITNESS, &function).is_ok()
}

fn operand(rng: &mut fastrand::Rng) -> i64 {
    let floats = [1.0, -1.0, -0.0, f64::INFINITY, f64::NAN];
    let float = rng.choice(floats).unwrap();
    match rng.u8(..8) {
        0..3 => rng.i64(-1..=1),
        3 | 4 => (1_i64 << rng.choice([7, 15, 31, 32, 63]).unwrap()).wrapping_add(rng.i64(-1..=1)),
        5 if rng.bool() => float.to_bits() as i64,
        5 => (float as f32).to_bits().into(),
        _ => rng.i64(..),
    }
}

fn check(rounds: usize) {
    if Features::host() != Features::V3 {
        return eprintln!("skipped: this processor lacks an extension that the model has");
    }
    let (forms, functions): (Vec<_>, Vec<_>) = forms()
        .into_iter()
        .map(|form| (form.clone(), harness(&form)))
        .filter(|it| is_encodable(&it.1))
        .unzip();
    assert!(forms.len() > 300, "only {} forms can be encoded", forms.len());
    let stubs = String::from_iter(
        (0..forms.len()).map(|nth| format!("(func (export \"{nth}\") (param i64 i64 i64))")),
    );
    let module =
        Module::new(format!("(module (memory (export \"memory\") 1) {stubs})").as_bytes()).unwrap();
    let (mut store, mut rng) = (Store::new().unwrap(), fastrand::Rng::with_seed(0));
    let instance = store.instantiate(&execute::compile(&module, &functions).unwrap()).unwrap();
    for (nth, (form, function)) in forms.iter().zip(&functions).enumerate() {
        for _ in 0..rounds {
            let arguments = [(); 3].map(|()| operand(&mut rng));
            let terms = Terms::new();
            let mut state = State::new(&terms);
            state.set("the size of memory", state.constant(64, 1 << 16));
            let values = arguments.map(|it| (I64, state.constant(64, it)));
            x86::run(function, &values, &[], &mut state)
                .unwrap_or_else(|| panic!("{form} has no model"));
            let outcome = store.invoke(instance, &nth.to_string(), &arguments.map(Value::I64));
            let traps = state.has_trapped(&TrapKind::Overflow.to_string()).value();
            assert_eq!(traps, Some(outcome.is_err().into()), "{form} on {arguments:x?}");
            let stored = &store.memory(instance, "memory").unwrap()[..BYTES];
            for (address, &byte) in (0..).zip(stored).filter(|_| outcome.is_ok()) {
                let modelled = state.load(state.constant(64, address), 1).value();
                assert!(modelled.is_some() || !(16..24).contains(&address));
                assert!(
                    modelled.is_none_or(|it| it == byte.into()),
                    "{form} on {arguments:x?}: byte {address} of {stored:x?}"
                );
            }
        }
    }
}

#[test]
fn the_model_agrees_with_the_processor() {
    check(2);
}

#[test]
#[ignore = "slow"]
fn the_model_agrees_with_the_processor_on_many_operands() {
    check(300);
}
