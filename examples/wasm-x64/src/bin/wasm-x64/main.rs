//! The `wasm-x64` command.
#![forbid(unsafe_code)]

mod arguments;
mod execute;
mod inspect;

use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Parser;
use wasm_x64::{Module, X64};

use arguments::Command;

fn main() -> ExitCode {
    let mut out = BufWriter::new(io::stdout().lock());
    let outcome = dispatch(Command::parse(), &mut out);
    let is_closed_pipe = |error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe;
    match (outcome, out.flush()) {
        (Ok(code), Ok(())) => code,
        (Ok(code), Err(error)) if is_closed_pipe(&error) => code,
        (Err(error), _) if error.downcast_ref().is_some_and(is_closed_pipe) => ExitCode::SUCCESS,
        (Err(error), _) => fail(&error),
        (_, Err(error)) => fail(&error.into()),
    }
}

fn fail(error: &anyhow::Error) -> ExitCode {
    eprintln!("error: {error:#}");
    ExitCode::FAILURE
}

fn dispatch(command: Command, out: &mut impl Write) -> Result<ExitCode> {
    match command {
        Command::Select(options) => inspect::select(&options, out)?,
        Command::Compile { file, target } => {
            write!(out, "{}", target.compiler()?.compile(&read(&file)?)?)?
        }
        Command::Run { file, invoke, args, target } => {
            execute::run(&target.compiler()?, &read(&file)?, &invoke, &args, out)?
        }
        Command::Wast { files, target } => return execute::wast(&target.compiler()?, &files, out),
        Command::Graph { file, dot, function, target } => {
            let module = read(&file)?;
            let functions = match function {
                Some(name) => module.find_function(&name).map(|index| index..index + 1)?,
                None => module.defined_functions(),
            };
            let mut graphs = functions.map(|index| module.graph(index));
            if dot {
                let graphs = graphs.collect::<Result<Vec<_>, _>>()?;
                inspect::picture(&target.compiler()?, &module, &graphs, out)?;
            } else {
                graphs.try_for_each(|graph| anyhow::Ok(writeln!(out, "{}", graph?)?))?;
            }
        }
        Command::Rules => write!(out, "{}", X64::rules()?)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn read(file: &Path) -> Result<Module> {
    let bytes = std::fs::read(file).with_context(|| format!("cannot read {}", file.display()))?;
    Module::new(&bytes).map_err(|error| match error {
        wasm_x64::Error::Text(mut error) => {
            error.set_path(file);
            error.into()
        }
        error => anyhow::Error::new(error.located_in(&bytes)).context(file.display().to_string()),
    })
}
