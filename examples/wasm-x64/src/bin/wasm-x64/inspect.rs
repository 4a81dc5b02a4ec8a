//! The commands that show what was selected, and why.

use std::io::Write;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use graph_ir::{Dot, Graph, NodeId};
use wasm_x64::{Compiler, Module, X64};

use crate::arguments::Select;

pub fn select(options: &Select, out: &mut impl Write) -> Result<()> {
    let (compiler, rules) = timed(|| Ok(options.target.compiler()?))?;
    let (module, read) = timed(|| crate::read(&options.file))?;
    if let Some(place) = &options.explain {
        explain(&compiler, &module, place, out)
    } else if options.coverage {
        coverage(&compiler, &module, out)
    } else if options.stats {
        stats(&compiler, &module, [rules, read], out)
    } else {
        module.defined_functions().try_for_each(|index| {
            let function = compiler.select(&module, &module.graph(index)?)?;
            Ok(writeln!(out, "{}:\n{function}", module.function_title(index))?)
        })
    }
}

/// The result, and the time that it took.
fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<(T, Duration)> {
    let start = Instant::now();
    Ok((work()?, start.elapsed()))
}

fn stats(
    compiler: &Compiler,
    module: &Module,
    [rules, read]: [Duration; 2],
    out: &mut impl Write,
) -> Result<()> {
    let (mut nodes, mut instructions) = (0, 0);
    let [mut building, mut selecting] = [Duration::ZERO; 2];
    for index in module.defined_functions() {
        let (graph, built) = timed(|| Ok(module.graph(index)?))?;
        let (count, selected) =
            timed(|| Ok(compiler.select(module, &graph)?.instructions().count()))?;
        nodes += graph.node_count();
        instructions += count;
        building += built;
        selecting += selected;
    }
    let [rules, read, graph, select] =
        [rules, read, building, selecting].map(|time| time.as_micros() as f64 / 1000.0);
    let stats = serde_json::json!({
        "functions": module.defined_functions().len(),
        "nodes": nodes,
        "instructions": instructions,
        "milliseconds": { "rules": rules, "read": read, "graph": graph, "select": select },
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
