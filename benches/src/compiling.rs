//! The compiler `wasm-x64` beside Cranelift, and beside itself with rules of one node only.

use anyhow::{Result, anyhow, ensure};
use wasm_x64::{Code, Compiler, Features, Module, Store, Strategy, Value};
use wasmtime::{Config, Engine, OptLevel};

use crate::race::{race, time};

/// Each module exports `run`, which takes the given size and returns a checksum.
const KERNELS: [(&str, &str, i32); 5] = [
    ("sieve", include_str!("../kernels/sieve.wat"), 4_000_000),
    ("matrix", include_str!("../kernels/matrix.wat"), 200),
    ("hash", include_str!("../kernels/hash.wat"), 4_000_000),
    ("sort", include_str!("../kernels/sort.wat"), 8000),
    ("calls", include_str!("../kernels/calls.wat"), 32),
];

pub fn run(module: &[u8], rounds: usize) -> Result<()> {
    let (module, rounds) = (wat::parse_bytes(module)?, rounds.div_ceil(8));
    let (optimising, plain) = (engine(OptLevel::Speed)?, engine(OptLevel::None)?);
    let names = ["greedy", "single-node", "cranelift", "cranelift-unoptimised"];
    let ours = |strategy| compile(&module, strategy).map(|code| code.bytes().len());
    let theirs = |engine| cranelift(engine, &module).map(|module| module.text().len());
    let compilers: [&dyn Fn() -> Result<usize>; 4] = [
        &|| ours(Strategy::Greedy),
        &|| ours(Strategy::SingleNode),
        &|| theirs(&optimising),
        &|| theirs(&plain),
    ];
    let sizes: Vec<_> = compilers.iter().map(|compiler| compiler()).collect::<Result<_>>()?;
    let [a, b, c, d] = &mut compilers.map(|compiler| move || time(compiler));
    let times = race(rounds, [a, b, c, d]);
    for ((name, size), seconds) in names.iter().zip(&sizes).zip(times) {
        println!("compile by={name} time={:.0}ms code={size}B", seconds * 1e3);
    }
    for peer in 1..names.len() {
        let name = names[peer];
        println!("ratio peer={name} compile=time {:.2}", times[0] / times[peer]);
        println!("ratio peer={name} compile=size {:.2}", sizes[0] as f64 / sizes[peer] as f64);
    }
    KERNELS.iter().try_for_each(|&(name, text, size)| kernel(&optimising, name, text, size, rounds))
}

fn kernel(engine: &Engine, name: &str, text: &str, size: i32, rounds: usize) -> Result<()> {
    let bytes = wat::parse_str(text)?;
    let mut greedy = our_kernel(&bytes, Strategy::Greedy, size)?;
    let mut single = our_kernel(&bytes, Strategy::SingleNode, size)?;
    let mut peer = their_kernel(engine, &bytes, size)?;
    let results = [greedy()?, single()?, peer()?];
    ensure!(results.iter().all(|result| *result == results[0]), "{name} gives {results:?}");
    let [greedy, single, peer] = race(
        4 * rounds,
        [&mut || time(&mut greedy), &mut || time(&mut single), &mut || time(&mut peer)],
    );
    println!("time kernel={name} ours={:.1}ms", greedy * 1e3);
    println!("ratio peer=single-node kernel={name} {:.2}", greedy / single);
    println!("ratio peer=cranelift kernel={name} {:.2}", greedy / peer);
    Ok(())
}

fn compile(module: &[u8], strategy: Strategy) -> Result<Code> {
    Ok(Compiler::new(strategy, Features::host())?.compile(&Module::new(module)?)?)
}

fn our_kernel(
    module: &[u8],
    strategy: Strategy,
    size: i32,
) -> Result<impl FnMut() -> Result<Vec<Value>>> {
    let mut store = Store::new()?;
    let instance = store.instantiate(&compile(module, strategy)?)?;
    Ok(move || Ok(store.invoke(instance, "run", &[Value::I32(size)])?))
}

fn their_kernel(
    engine: &Engine,
    module: &[u8],
    size: i32,
) -> Result<impl FnMut() -> Result<Vec<Value>>> {
    let mut store = wasmtime::Store::new(engine, ());
    let instance = wasmtime::Instance::new(&mut store, &cranelift(engine, module)?, &[]);
    let run = instance.and_then(|instance| instance.get_typed_func(&mut store, "run"));
    let run = run.map_err(foreign)?;
    Ok(move || Ok(vec![Value::I64(run.call(&mut store, size).map_err(foreign)?)]))
}

fn engine(level: OptLevel) -> Result<Engine> {
    Engine::new(Config::new().cranelift_opt_level(level)).map_err(foreign)
}

fn cranelift(engine: &Engine, module: &[u8]) -> Result<wasmtime::Module> {
    wasmtime::Module::new(engine, module).map_err(foreign)
}

fn foreign(error: wasmtime::Error) -> anyhow::Error {
    anyhow!("wasmtime: {error:#}")
}
