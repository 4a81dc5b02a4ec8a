//! Runs a module here and in wasmi, and compares results, traps, globals and memory.

use std::ops::AddAssign;

use fastrand::Rng;
use wasm_x64::{Compiler, Error, Instance, Module, Store, Trap, TrapKind, ValType, Value};
use wasmi::{ExternType, TrapCode, Val};

/// How many calls ended each way, in both engines alike.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub returns: usize,
    pub traps: usize,
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        *self = Self { returns: self.returns + other.returns, traps: self.traps + other.traps };
    }
}

/// An integer near a power of two or its negation, a small one, or any.
pub fn boundary_integer(rng: &mut Rng) -> i64 {
    let power = 1_i64 << rng.choice([7, 8, 15, 16, 30, 31, 32, 63, rng.clone().u32(..64)]).unwrap();
    match rng.u8(..8) {
        0..=3 => rng.i64(-2..=10),
        4 | 5 => power.wrapping_add(rng.i64(-1..=1)),
        6 => power.wrapping_neg().wrapping_add(rng.i64(-1..=1)),
        _ => rng.i64(..) >> rng.u32(..64),
    }
}

pub fn boundary_float(rng: &mut Rng) -> f64 {
    let whole = boundary_integer(rng) as f64;
    let special = [0.0, f64::INFINITY, f64::NAN, 0.5, 2_f64.powi(64), 1e-310, 1e-40, 1e300];
    let magnitude = match rng.u8(..6) {
        0 => rng.choice(special).unwrap(),
        1 => whole + 0.5,
        2 => whole.next_down(),
        3 => whole * rng.f64(),
        _ => whole,
    };
    if rng.bool() { magnitude } else { -magnitude }
}

fn argument(ty: ValType, rng: &mut Rng) -> (Value, Val) {
    let (integer, float) = (boundary_integer(rng), boundary_float(rng));
    match ty {
        ValType::I32 => (Value::I32(integer as i32), Val::I32(integer as i32)),
        ValType::I64 => (Value::I64(integer), Val::I64(integer)),
        ValType::F32 => (Value::F32(float as f32), Val::F32((float as f32).into())),
        ValType::F64 => (Value::F64(float), Val::F64(float.into())),
        ValType::FUNCREF => (Value::FuncRef(None), Val::default_for_ty(wasmi::ValType::FuncRef)),
        _ => (Value::ExternRef(None), Val::default_for_ty(wasmi::ValType::ExternRef)),
    }
}

/// As text, all NaNs are alike, which the specification allows, and the zeros differ.
fn our_text(value: &Value) -> String {
    match value {
        Value::FuncRef(reference) => reference.is_none().to_string(),
        Value::ExternRef(reference) => reference.is_none().to_string(),
        number => number.to_string(),
    }
}

fn their_text(value: &Val) -> String {
    match value {
        Val::I32(value) => value.to_string(),
        Val::I64(value) => value.to_string(),
        Val::F32(value) => format!("{:?}", f32::from(*value)),
        Val::F64(value) => format!("{:?}", f64::from(*value)),
        Val::FuncRef(reference) => reference.is_null().to_string(),
        Val::ExternRef(reference) => reference.is_null().to_string(),
        Val::V128(_) => unreachable!("SIMD is not generated"),
    }
}

fn our_trap(error: Error) -> TrapCode {
    let Error::Trap(Trap::Wasm(kind)) = error else { panic!("{error}") };
    match kind {
        TrapKind::Unreachable => TrapCode::UnreachableCodeReached,
        TrapKind::MemoryBounds => TrapCode::MemoryOutOfBounds,
        TrapKind::TableBounds | TrapKind::UndefinedElement => TrapCode::TableOutOfBounds,
        TrapKind::DivideByZero => TrapCode::IntegerDivisionByZero,
        TrapKind::Overflow => TrapCode::IntegerOverflow,
        TrapKind::InvalidConversion => TrapCode::BadConversionToInteger,
        TrapKind::NullElement => TrapCode::IndirectCallToNull,
        TrapKind::SignatureMismatch => TrapCode::BadSignature,
        TrapKind::StackExhausted => TrapCode::StackOverflow,
    }
}

fn their_trap(error: wasmi::Error) -> TrapCode {
    error.as_trap_code().unwrap_or_else(|| panic!("wasmi: {error}"))
}

fn agree<T: PartialEq + std::fmt::Debug>(what: &str, ours: T, theirs: T) -> Result<(), String> {
    if ours == theirs { Ok(()) } else { Err(format!("{what}: {ours:?} here, {theirs:?} in wasmi")) }
}

struct Pair {
    ours: (Store, Instance),
    theirs: (wasmi::Store<()>, wasmi::Instance),
}

impl Pair {
    /// Returns whether the call trapped.
    fn call(&mut self, module: &Module, name: &str, rng: &mut Rng) -> Result<bool, String> {
        let ty = module.exported_function(name).unwrap();
        let (args, their_args): (Vec<_>, Vec<_>) =
            ty.params().iter().map(|&ty| argument(ty, rng)).unzip();
        let ours = self.ours.0.invoke(self.ours.1, name, &args);
        let ours =
            ours.map(|values| values.iter().map(our_text).collect::<Vec<_>>()).map_err(our_trap);
        let mut results = vec![Val::I32(0); ty.results().len()];
        let function = self.theirs.1.get_func(&self.theirs.0, name).unwrap();
        let theirs = function.call(&mut self.theirs.0, &their_args, &mut results);
        let theirs = theirs.map(|()| results.iter().map(their_text).collect()).map_err(their_trap);
        agree(&format!("{name}{args:?}"), &ours, &theirs).map(|()| ours.is_err())
    }

    fn compare_state(&mut self, name: &str) -> Result<(), String> {
        let (store, instance) = &self.theirs;
        if let Some(global) = instance.get_global(store, name) {
            let ours = self.ours.0.global(self.ours.1, name).unwrap();
            agree(name, our_text(&ours), their_text(&global.get(store)))?;
        }
        if let Some(memory) = instance.get_memory(store, name) {
            let (ours, theirs) =
                (&*self.ours.0.memory(self.ours.1, name).unwrap(), memory.data(store));
            if ours != theirs {
                let at = ours.iter().zip(theirs).position(|(ours, theirs)| ours != theirs);
                return Err(format!("memory differs in size or at {at:?}"));
            }
        }
        Ok(())
    }
}

/// Calls each exported function `rounds` times, and says where the engines first differ.
pub fn compare(
    compiler: &Compiler,
    binary: &[u8],
    rounds: usize,
    rng: &mut Rng,
) -> Result<Tally, String> {
    let module = Module::new(binary).unwrap();
    let mut store = Store::new().unwrap();
    let instance =
        store.instantiate(&compiler.compile(&module).map_err(|error| error.to_string())?);
    let their_module = wasmi::Module::new(&wasmi::Engine::default(), binary).unwrap();
    let mut their_store = wasmi::Store::new(their_module.engine(), ());
    let their_instance = wasmi::Instance::new(&mut their_store, &their_module, &[]);
    agree("instantiation succeeds", instance.is_ok(), their_instance.is_ok())?;
    let (Ok(instance), Ok(their_instance)) = (instance, their_instance) else {
        return Ok(Tally { returns: 0, traps: 1 });
    };
    let mut pair = Pair { ours: (store, instance), theirs: (their_store, their_instance) };
    let mut exports: Vec<_> = their_module.exports().collect();
    exports.sort_by_key(|export| export.name());
    let (functions, state): (Vec<_>, Vec<_>) =
        exports.iter().partition(|export| matches!(export.ty(), ExternType::Func(_)));
    let mut tally = Tally::default();
    for function in functions.iter().cycle().take(rounds * functions.len()) {
        let trapped = pair.call(&module, function.name(), rng)?;
        tally += Tally { returns: (!trapped).into(), traps: trapped.into() };
        let compared = state.iter().try_for_each(|export| pair.compare_state(export.name()));
        compared.map_err(|difference| format!("after {}: {difference}", function.name()))?;
    }
    Ok(tally)
}
