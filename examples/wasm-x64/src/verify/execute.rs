//! Runs a witness's code on the processor, and the witness itself in wasmi.

use graph_ir::nodes::{BitcastNode, FCopysignNode, StoreNode, Width};
use graph_ir::{Graph, Type};
use match_verify::{Difference, Inputs};
use wasmi::{TrapCode, Val};

use super::wat;
use crate::machine::{Emitter, allocate};
use crate::x64::{Features, Function};
use crate::{Code, Compiler, Error, Module, Store, Strategy, Trap, TrapKind, Value};

/// Compiles `module`, with `replacements` for its last functions.
pub fn compile(module: &Module, replacements: &[Function]) -> Result<Code, Error> {
    let compiler = Compiler::new(Strategy::Greedy, Features::BASELINE)?;
    let first = module.defined_functions().end - replacements.len() as u32;
    let mut emitter = Emitter::new(module);
    for index in module.defined_functions() {
        let mut function = match index.checked_sub(first) {
            Some(nth) => replacements[nth as usize].clone(),
            None => compiler.select(module, &module.graph(index)?)?,
        };
        allocate(&mut function, false)?;
        emitter.function(index, &function)?;
    }
    emitter.finish(Features::V3)
}

/// Which NaN arithmetic gives is open, so the bits of a computed float must not be looked at.
fn shows_nans(graph: &Graph) -> bool {
    let is_computed = |id| {
        let is_copy = |name| matches!(name, "FConst" | "Load" | "GlobalGet" | "Bitcast");
        graph.type_of(id).is_some_and(Type::is_float)
            && graph.class(id).is_some_and(|it| !is_copy(it.name()))
    };
    graph.all_nodes().any(|id| {
        graph.get(id).is_some_and(|node: &BitcastNode| is_computed(node.x))
            || graph.get(id).is_some_and(|node: &StoreNode| is_computed(node.value))
            || graph.get(id).is_some_and(|node: &FCopysignNode| is_computed(node.y))
            || wat::call(graph, id)
                .is_some_and(|(arguments, _)| arguments.iter().any(|&it| is_computed(it)))
    })
}

/// `None` if WebAssembly cannot say what the graph does, or this processor lacks an extension.
pub fn compare(
    graph: &Graph,
    code: &Function,
    inputs: &mut Inputs,
) -> Option<Result<(), Difference>> {
    let parts =
        wat::parts(graph).filter(|_| Features::host() == Features::V3 && !shows_nans(graph))?;
    let [library, module] =
        [wat::library(&parts), wat::module(&parts)].map(|it| ::wat::parse_str(it).ok());
    let (library, module) = (library?, module?);

    let mut ours = Store::new().unwrap();
    let code = compile(&Module::new(&module).ok()?, std::slice::from_ref(code)).unwrap();
    let imported =
        ours.instantiate(&compile(&Module::new(&library).unwrap(), &[]).unwrap()).unwrap();
    ours.register("library", imported).unwrap();
    let our_instance = ours.instantiate(&code).unwrap();

    let engine = wasmi::Engine::default();
    let (mut theirs, mut linker) = (wasmi::Store::new(&engine, ()), wasmi::Linker::new(&engine));
    let [library, module] = [library, module].map(|it| wasmi::Module::new(&engine, it).unwrap());
    let imported = linker.instantiate_and_start(&mut theirs, &library).unwrap();
    linker.instance(&mut theirs, "library", imported).unwrap();
    let their_instance = linker.instantiate_and_start(&mut theirs, &module).unwrap();
    let function = their_instance.get_func(&theirs, "witness").unwrap();
    let memory = their_instance.get_memory(&theirs, "memory").unwrap();

    let widths = Vec::from_iter(parts.parameters.iter().map(|&ty| Width::of(ty).bits()));
    while let Some(bits) = inputs.draw(&widths) {
        let (arguments, values): (Vec<_>, Vec<_>) =
            parts.parameters.iter().zip(bits).map(argument).unzip();
        let mut results = vec![Val::I32(0); function.ty(&theirs).results().len()];
        let expected = function.call(&mut theirs, &values, &mut results);
        let expected = expected.map_err(|error| error.as_trap_code()).map(|()| results);
        let found = ours.invoke(our_instance, "witness", &arguments).map_err(trap_code);
        // As text, all NaNs are alike and the zeros differ.
        let mut expected = format!("{:?}", expected.map(|it| Vec::from_iter(it.iter().map(value))));
        let mut found = format!("{found:?}");
        for name in (0..2 * wat::GLOBALS.len()).map(|nth| nth.to_string()) {
            let theirs = value(&their_instance.get_global(&theirs, &name).unwrap().get(&theirs));
            let [theirs, ours] = [theirs, ours.global(our_instance, &name).unwrap()]
                .map(|it| format!(", global {name} = {it}"));
            if theirs != ours {
                expected += &theirs;
                found += &ours;
            }
        }
        if ours.memory(our_instance, "memory").unwrap() != memory.data(&theirs) {
            found += ", and other bytes in memory";
        }
        if expected != found {
            return Some(Err(Difference::new(format!("{arguments:?}"), expected, found)));
        }
        if widths.is_empty() {
            break;
        }
    }
    Some(Ok(()))
}

fn argument((ty, bits): (&Type, u128)) -> (Value, Val) {
    let theirs = match ty {
        Type::I32 => Val::I32(bits as i32),
        Type::F32 => Val::F32(f32::from_bits(bits as u32).into()),
        Type::F64 => Val::F64(f64::from_bits(bits as u64).into()),
        _ => Val::I64(bits as i64),
    };
    (value(&theirs), theirs)
}

fn value(theirs: &Val) -> Value {
    match *theirs {
        Val::I32(value) => Value::I32(value),
        Val::I64(value) => Value::I64(value),
        Val::F32(value) => Value::F32(value.into()),
        Val::F64(value) => Value::F64(value.into()),
        _ => unreachable!("a witness has only numbers"),
    }
}

fn trap_code(error: Error) -> Option<TrapCode> {
    let Error::Trap(Trap::Wasm(kind)) = error else { return None };
    Some(match kind {
        TrapKind::Unreachable => TrapCode::UnreachableCodeReached,
        TrapKind::MemoryBounds => TrapCode::MemoryOutOfBounds,
        TrapKind::TableBounds | TrapKind::UndefinedElement => TrapCode::TableOutOfBounds,
        TrapKind::DivideByZero => TrapCode::IntegerDivisionByZero,
        TrapKind::Overflow => TrapCode::IntegerOverflow,
        TrapKind::InvalidConversion => TrapCode::BadConversionToInteger,
        TrapKind::NullElement => TrapCode::IndirectCallToNull,
        TrapKind::SignatureMismatch => TrapCode::BadSignature,
        TrapKind::StackExhausted => TrapCode::StackOverflow,
    })
}
