//! The commands that run code.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use wasm_x64::{Compiler, Module, Report, Store, ValType, Value};
use wast::parser::{Parse, ParseBuffer, parse};
use wast::token::{F32, F64};

pub fn run(
    compiler: &Compiler,
    module: &Module,
    name: &str,
    args: &[String],
    out: &mut impl Write,
) -> Result<()> {
    let params = module.exported_function(name)?.params();
    ensure!(
        args.len() == params.len(),
        "{name:?} takes ({}), but got {} arguments",
        params.iter().format(" "),
        args.len()
    );
    let argument = |(text, &ty): (&String, _)| {
        value(text, ty).with_context(|| format!("{text:?} is not an {ty}"))
    };
    let args: Vec<Value> = args.iter().zip(params).map(argument).try_collect()?;
    let mut store = Store::new()?;
    let instance = store.instantiate(&compiler.compile(module)?)?;
    for result in store.invoke(instance, name, &args)? {
        writeln!(out, "{result}")?;
    }
    Ok(())
}

/// Numbers are spelled as in the text format, so an integer may be signed or unsigned.
fn value(text: &str, ty: ValType) -> Result<Value> {
    fn literal<T: for<'a> Parse<'a>>(text: &str) -> Result<T> {
        let parsed = ParseBuffer::new(&text.to_lowercase()).and_then(|buffer| parse(&buffer));
        parsed.map_err(|error| anyhow::Error::msg(error.message()))
    }
    Ok(match ty {
        ValType::I32 => Value::I32(literal(text)?),
        ValType::I64 => Value::I64(literal(text)?),
        ValType::F32 => Value::F32(f32::from_bits(literal::<F32>(text)?.bits)),
        ValType::F64 => Value::F64(f64::from_bits(literal::<F64>(text)?.bits)),
        _ if text == "null" => Value::zero(ty),
        ValType::EXTERNREF => Value::ExternRef(Some(literal(text)?)),
        _ => bail!("only null can be given"),
    })
}

pub fn wast(compiler: &Compiler, files: &[PathBuf], out: &mut impl Write) -> Result<ExitCode> {
    let mut report = Report::default();
    for file in files {
        match std::fs::read_to_string(file) {
            Ok(text) => report.run(compiler, &file.display().to_string(), &text)?,
            Err(error) => report.failures.push(format!("{}: {error}", file.display())),
        }
    }
    let skips = report.skipped.iter().map(|skip| format!("skipped {skip}"));
    let mut lines = skips.chain(report.failures.iter().cloned()).chain([report.to_string()]);
    let printed = lines.try_for_each(|line| writeln!(out, "{line}"));
    // A closed pipe must not turn a failure into a success.
    if !report.failures.is_empty() {
        return Ok(ExitCode::FAILURE);
    }
    Ok(printed.map(|()| ExitCode::SUCCESS)?)
}
