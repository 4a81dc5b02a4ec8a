//! The commands that show what was selected, and why.

use std::io::Write;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use graph_ir::{Dot, Graph, NodeId};
use wasm_x64::{Compiler, Module, X64};

use crate::arguments::Select;

pub fn select(options: &Select, out: &mut impl Write) -> Result<()> {
    let (compiler, rules_ms) = timed(|| Ok(options.target.compiler()?))?;
    let (module, read_ms) = timed(|| crate::read(&options.file))?;
    if let Some(place) = &options.explain {
        explain(&compiler, &module, place, out)
    } else if options.coverage {
        coverage(&compiler, &module, out)
    } else if options.stats {
        stats(&compiler, &module, [rules_ms, read_ms], out)
    } else {
        module.defined_functions().try_for_each(|index| {
            let function = compiler.select(&module, &module.graph(index)?)?;
            Ok(writeln!(out, "{}:\n{function}", module.function_title(index))?)
        })
    }
}

/// The result, and the milliseconds that it took.
fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<(T, f64)> {
    let start = Instant::now();
    Ok((work()?, start.elapsed().as_micros() as f64 / 1000.0))
}

fn stats(
    compiler: &Compiler,
    module: &Module,
    [rules_ms, read_ms]: [f64; 2],
    out: &mut impl Write,
) -> Result<()> {
    let (graphs, graph_ms) = timed(|| Ok(module.graphs()?))?;
    let count = |graph| Ok(compiler.select(module, graph)?.instructions().count());
    let (instructions, select_ms) = timed(|| graphs.iter().map(count).sum::<Result<usize>>())?;
    let stats = serde_json::json!({
        "functions": graphs.len(),
        "nodes": graphs.iter().map(Graph::node_count).sum::<usize>(),
        "instructions": instructions,
        "milliseconds": { "rules": rules_ms, "read": read_ms, "graph": graph_ms, "select": select_ms },
    });
    Ok(writeln!(out, "{stats}")?)
}

fn coverage(compiler: &Compiler, module: &Module, out: &mut impl Write) -> Result<()> {
    let mut coverage = X64::rules()?.coverage();
    for index in module.defined_functions() {
        coverage.record(&compiler.cover(module, &module.graph(index)?)?);
    }
    Ok(write!(out, "{coverage}")?)
}

fn explain(compiler: &Compiler, module: &Module, place: &str, out: &mut impl Write) -> Result<()> {
    let parts = place.rsplit_once(':').and_then(|(function, node)| {
        Some((function, node.trim().trim_start_matches('%').parse().ok()?))
    });
    let (function, node) =
        parts.with_context(|| format!("expected FUNCTION:NODE, such as f3:12, not {place:?}"))?;
    let graph = module.graph(module.find_function(function)?)?;
    let value = NodeId::from_index(node);
    ensure!(
        graph.contains(value),
        "function {function:?} has no node {node}; `wasm-x64 graph` lists its nodes"
    );
    let id = graph
        .producer(value)
        .with_context(|| format!("{value} is a block parameter, which no rule lowers"))?;
    Ok(writeln!(out, "{}", compiler.explain(module, &graph, id)?)?)
}

pub fn picture(
    compiler: &Compiler,
    module: &Module,
    graphs: &[Graph],
    out: &mut impl Write,
) -> Result<()> {
    let mut dot = Dot::new();
    for graph in graphs {
        dot.add_matches(graph, compiler.cover(module, graph)?.matches());
    }
    Ok(write!(out, "{dot}")?)
}
