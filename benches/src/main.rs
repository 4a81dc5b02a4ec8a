//! Times the library beside its peers. `docs/performance.md` gives the methods and the results.

#[cfg(feature = "cranelift")]
mod compiling;
mod generated;
mod lowering;
mod matching;
mod opcodes;
mod race;
mod rewriting;
mod scale;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::{Parser, ValueEnum};
use graph_ir::Graph;

#[derive(Parser)]
#[command(about)]
struct Arguments {
    /// The WebAssembly module whose graphs are measured.
    module: PathBuf,
    /// The parts to run. The default is all but `scale`.
    #[arg(long, value_delimiter = ',')]
    parts: Vec<Part>,
    /// Leaves out egg, which takes most of the time.
    #[arg(long)]
    no_egg: bool,
    /// How often each contender runs. Very quick ones run more often, and slow ones less.
    #[arg(long, default_value = "40")]
    rounds: NonZeroUsize,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    /// Matching beside ISLE, a list of patterns and egg, and the cost of building a rule set.
    Match,
    /// Select and emit beside a hand-written `match`, and the cheapest cover beside greedy.
    Lower,
    /// Rewriting beside a hand-written `match` and egg.
    Rewrite,
    /// Two threads on one rule set beside one.
    Threads,
    /// Compile time, code size and run time beside Cranelift.
    #[cfg(feature = "cranelift")]
    Compile,
    /// Time and memory for each node, on graphs of up to 10 million. It needs 5 GB.
    Scale,
}

fn main() -> Result<()> {
    let Arguments { module, mut parts, no_egg, rounds } = Arguments::parse();
    let rounds = rounds.get();
    let bytes = std::fs::read(&module).with_context(|| format!("cannot read {module:?}"))?;
    let parsed = wasm_x64::Module::new(&bytes)?;
    let graphs = parsed.graphs()?;
    let nodes: usize = graphs.iter().map(Graph::node_count).sum();
    ensure!(nodes > 0, "{module:?} defines no function");
    println!("module functions={} nodes={nodes}", graphs.len());
    if parts.is_empty() {
        parts.extend(Part::value_variants().iter().filter(|&&part| part != Part::Scale));
    }
    parts.into_iter().try_for_each(|part| match part {
        Part::Match => matching::run(&parsed, !no_egg, rounds),
        Part::Lower => lowering::run(&graphs, rounds),
        Part::Rewrite => rewriting::run(&graphs, !no_egg, rounds),
        Part::Threads => scale::threads(&graphs, rounds),
        #[cfg(feature = "cranelift")]
        Part::Compile => compiling::run(&bytes, rounds),
        Part::Scale => scale::sizes(),
    })
}
