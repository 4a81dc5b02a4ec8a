//! The command line.

use std::path::PathBuf;

use clap::{Args, Parser, ValueEnum};
use wasm_x64::{Compiler, Error, Features, Strategy};

/// Compiles WebAssembly to x86-64 with instruction selection rules, and runs it.
#[derive(Parser)]
#[command(name = "wasm-x64", version)]
pub enum Command {
    /// Print the selected instructions, over virtual registers
    Select(Select),
    /// Print the final assembly, disassembled from the machine code
    Compile {
        /// A .wasm or .wat module
        file: PathBuf,
        #[command(flatten)]
        target: Target,
    },
    /// Call an exported function and print its results, one a line
    Run {
        /// A .wasm or .wat module
        file: PathBuf,
        /// The function's export name
        #[arg(long, value_name = "NAME")]
        invoke: String,
        /// Its arguments, such as -7, 0xff, 2.5, inf or null. Put -- before one like -inf
        #[arg(allow_negative_numbers = true)]
        args: Vec<String>,
        #[command(flatten)]
        target: Target,
    },
    /// Run specification test scripts
    Wast {
        /// .wast scripts
        #[arg(required = true)]
        files: Vec<PathBuf>,
        #[command(flatten)]
        target: Target,
    },
    /// Print the SSA graphs that the rules match
    Graph {
        /// A .wasm or .wat module
        file: PathBuf,
        /// Print one Graphviz graph, with the chosen matches as groups
        #[arg(long)]
        dot: bool,
        /// Only this function, by name, export or index
        #[arg(long, value_name = "NAME")]
        function: Option<String>,
        #[command(flatten)]
        target: Target,
    },
    /// List the rules, with their variants, position tables and sources
    Rules,
}

#[derive(Args)]
pub struct Select {
    /// A .wasm or .wat module
    pub file: PathBuf,
    /// Print counts and times as JSON instead
    #[arg(long, group = "report")]
    pub stats: bool,
    /// Print how often each rule fired instead
    #[arg(long, group = "report")]
    pub coverage: bool,
    /// Say instead why each rule did or did not fire at a node, numbered as `graph` prints it
    #[arg(long, group = "report", value_name = "FUNCTION:NODE")]
    pub explain: Option<String>,
    #[command(flatten)]
    pub target: Target,
}

#[derive(Args)]
pub struct Target {
    /// Use only rules that cover one node
    #[arg(long, conflicts_with = "cheapest")]
    single_node: bool,
    /// Find the cover with the fewest instructions
    #[arg(long)]
    cheapest: bool,
    /// Which instruction set extensions to use
    #[arg(long, value_enum, default_value_t = Cpu::Host)]
    cpu: Cpu,
}

#[derive(Clone, Copy, ValueEnum)]
enum Cpu {
    /// Those of this processor
    Host,
    /// None
    Baseline,
    /// POPCNT, LZCNT, BMI1, BMI2 and SSE4.1
    V3,
}

impl Target {
    pub fn compiler(&self) -> Result<Compiler, Error> {
        let strategy = match (self.single_node, self.cheapest) {
            (true, _) => Strategy::SingleNode,
            (_, true) => Strategy::Cheapest,
            _ => Strategy::Greedy,
        };
        let features = match self.cpu {
            Cpu::Host => Features::host(),
            Cpu::Baseline => Features::BASELINE,
            Cpu::V3 => Features::V3,
        };
        Compiler::new(strategy, features)
    }
}
