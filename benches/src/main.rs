//! Times the library beside its peers. `docs/performance.md` gives the methods and the results.

#[cfg(feature = "cranelift")]
mod compiling;
#[cfg(feature = "wasm")]
mod convert;
mod generated;
mod lowering;
mod profile;
mod race;
#[cfg(feature = "rewrite")]
mod rewriting;
mod scale;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::{Parser, ValueEnum};
use plain_ir::ir::Function;

/// The start of a file that `--save` wrote.
const SAVED: &[u8] = b"match-bench functions\n";

#[derive(Parser)]
#[command(about)]
struct Arguments {
    /// The WebAssembly module whose functions are measured, or a file that `--save` wrote.
    module: PathBuf,
    /// The parts to run. The default is all but `scale`.
    #[arg(long, value_delimiter = ',')]
    parts: Vec<Part>,
    /// Leaves out egg, which takes most of the time.
    #[arg(long)]
    no_egg: bool,
    /// How often each contender runs. Slow ones run less often.
    #[arg(long, default_value = "40")]
    rounds: NonZeroUsize,
    /// Runs one contender, such as `lower/ours/30`, and times nothing. For a profiler.
    #[arg(long, value_name = "JOB/CONTENDER/RULES", conflicts_with = "parts")]
    only: Option<String>,
    /// Writes the converted functions to a file, which a build without the feature `wasm` can read.
    #[arg(long, value_name = "FILE", conflicts_with_all = ["parts", "only"])]
    save: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
enum Part {
    /// Lowering beside a hand-written `match` and ISLE, and the cheapest cover beside greedy.
    #[value(alias = "match")]
    Lower,
    /// Rewriting beside a hand-written simplifier and egg.
    #[cfg(feature = "rewrite")]
    Rewrite,
    /// Two threads on one rule set beside one.
    Threads,
    /// Compile time, code size and run time beside Cranelift.
    #[cfg(feature = "cranelift")]
    Compile,
    /// Time and memory for each node, on functions of up to 10 million. It needs 5 GB.
    Scale,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let (module, mut parts, rounds) = (arguments.module, arguments.parts, arguments.rounds.get());
    let bytes = std::fs::read(&module).with_context(|| format!("cannot read {module:?}"))?;
    let functions = functions(&bytes).with_context(|| format!("cannot load {module:?}"))?;
    let nodes = race::nodes(&functions);
    ensure!(nodes > 0, "{module:?} defines no function");
    println!("module functions={} nodes={nodes}", functions.len());
    if let Some(file) = arguments.save {
        let saved = postcard::to_extend(&functions, SAVED.to_vec())?;
        return std::fs::write(&file, saved).with_context(|| format!("cannot write {file:?}"));
    }
    if let Some(name) = arguments.only {
        println!("only {name} rounds={rounds} nodes={}", profile::run(&name, &functions, rounds)?);
        return Ok(());
    }
    if parts.is_empty() {
        parts.extend(Part::value_variants().iter().filter(|&&part| part != Part::Scale));
    }
    parts.sort();
    parts.dedup();
    for part in parts {
        match part {
            Part::Lower => lowering::run(&functions, rounds)?,
            #[cfg(feature = "rewrite")]
            Part::Rewrite => rewriting::run(&functions, !arguments.no_egg, rounds)?,
            Part::Threads => scale::threads(&functions, rounds),
            #[cfg(feature = "cranelift")]
            Part::Compile => compiling::run(&bytes, rounds)?,
            Part::Scale => scale::sizes(),
        }
    }
    Ok(())
}

fn functions(bytes: &[u8]) -> Result<Vec<Function>> {
    let functions: Vec<Function> = match bytes.strip_prefix(SAVED) {
        Some(saved) => postcard::from_bytes(saved)?,
        #[cfg(feature = "wasm")]
        None => convert::functions(bytes)?,
        #[cfg(not(feature = "wasm"))]
        None => {
            anyhow::bail!("without the feature `wasm`, the input is a file that `--save` wrote")
        }
    };
    // A copy lies in memory in the same way, wherever the functions came from.
    Ok(functions.clone())
}
