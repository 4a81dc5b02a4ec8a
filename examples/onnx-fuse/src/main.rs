use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use onnx_fuse::{Error, Model, fuse};

/// Fuses the operations of a transformer in an ONNX model, for onnxruntime.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    /// The model to read.
    input: PathBuf,
    /// Where to write the fused model.
    output: PathBuf,
}

fn main() -> ExitCode {
    let Arguments { input, output } = Arguments::parse();
    match run(&input, &output) {
        Ok(report) => {
            // The model is written, whether or not anything reads the report.
            let _ = io::stdout().write_all(report.as_bytes());
            ExitCode::SUCCESS
        }
        Err((path, error)) => {
            eprintln!("error: {}: {error}", path.display());
            ExitCode::FAILURE
        }
    }
}

fn run<'a>(input: &'a Path, output: &'a Path) -> Result<String, (&'a Path, Error)> {
    let mut model = Model::open(input).map_err(|error| (input, error))?;
    let before = model.graph.operation_counts();
    let fired = fuse(&mut model.graph).map_err(|error| (input, error))?;
    model.save(output).map_err(|error| (output, error))?;
    Ok(report(&fired, &before, &model.graph.operation_counts()))
}

type Counts = BTreeMap<String, u64>;

fn report(fired: &Counts, before: &Counts, after: &Counts) -> String {
    let mut lines = vec![format!("{:<40}{:>8}", "Rule", "Fired")];
    lines.extend(fired.iter().map(|(rule, count)| format!("{rule:<40}{count:>8}")));
    lines.push(format!("\n{:<40}{:>8}{:>8}", "Operation", "Before", "After"));
    for opcode in before.keys().chain(after.keys()).collect::<BTreeSet<_>>() {
        let [old, new] = [before, after].map(|counts| counts.get(opcode).unwrap_or(&0));
        lines.push(format!("{:<40}{old:>8}{new:>8}", opcode.escape_debug().to_string()));
    }
    let [old, new] = [before, after].map(|counts| counts.values().sum::<u64>());
    lines.push(format!("{:<40}{old:>8}{new:>8}\n", "Total, besides constants"));
    lines.join("\n")
}
