//! Times the library beside its peers. `docs/performance.md` gives the methods and the results.

mod lowering;
mod matching;
mod opcodes;
mod race;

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
    /// The parts to run.
    #[arg(long, value_delimiter = ',', default_value = "match,peers,lower")]
    parts: Vec<Part>,
    /// How often each contender runs. Very quick ones run five times as often.
    #[arg(long, default_value = "40")]
    rounds: NonZeroUsize,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    /// Matching beside ISLE, and the cost of building a rule set.
    Match,
    /// The same, and matching beside a list of patterns and egg.
    Peers,
    /// Select and emit beside a hand-written `match`, and the cheapest cover beside greedy.
    Lower,
}

fn main() -> Result<()> {
    let Arguments { module, parts, rounds } = Arguments::parse();
    let rounds = rounds.get();
    let bytes = std::fs::read(&module).with_context(|| format!("cannot read {module:?}"))?;
    let graphs = wasm_x64::Module::new(&bytes)?.graphs()?;
    let nodes: usize = graphs.iter().map(Graph::node_count).sum();
    ensure!(nodes > 0, "{module:?} defines no function");
    println!("module functions={} nodes={nodes}", graphs.len());
    let wants = |part| parts.contains(&part);
    if wants(Part::Match) || wants(Part::Peers) {
        matching::run(&graphs, wants(Part::Peers), rounds)?;
    }
    if wants(Part::Lower) {
        lowering::run(&graphs, rounds)?;
    }
    Ok(())
}
