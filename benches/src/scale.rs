//! Lowering on huge graphs, and on two threads.

use std::thread;

use anyhow::Result;
use graph_ir::{Graph, GraphError};

use crate::generated;
use crate::lowering::{Machine, lower_all};
use crate::race::{fresh, peak_memory, race, time};

const SIZES: [usize; 3] = [100_000, 1_000_000, 10_000_000];

type Shape = fn(usize) -> Result<Graph, GraphError>;

const SHAPES: [(&str, Shape); 3] = [
    ("small-blocks", |nodes| generated::mixed(0, nodes)),
    ("loads-and-stores", generated::loads_and_stores),
    ("one-busy-value", generated::one_busy_value),
];

pub fn sizes() -> Result<()> {
    for ((name, shape), size) in SHAPES.into_iter().flat_map(|shape| SIZES.map(|n| (shape, n))) {
        let graph = [shape(size)?];
        let nodes = graph[0].node_count();
        // Neither the rules nor the emitted code count as memory of the selector.
        let (rules, mut machine) = (fresh::<Machine>(None), Machine::default());
        machine.code.reserve(3 * nodes);
        let mut lowered = Ok(Vec::new());
        let bytes = peak_memory(|| lowered = rules.lower(&graph[0], &mut machine)) / nodes as f64;
        lowered?;
        // A new rule set has no buffers to reuse.
        let [first, again] = [fresh::<Machine>(None), rules].map(|rules| {
            machine.code.clear();
            time(|| rules.lower(&graph[0], &mut machine)).as_secs_f64() * 1e9 / nodes as f64
        });
        println!(
            "scale shape={name} nodes={nodes} first={first:.0}ns again={again:.0}ns \
             memory={bytes:.0}B for each node"
        );
    }
    Ok(())
}

/// Two threads that share one rule set each lower half of the nodes, beside one that lowers all.
pub fn threads(graphs: &[Graph], rounds: usize) -> Result<()> {
    let rules = Machine::rules()?;
    let mut left = graphs.iter().map(Graph::node_count).sum::<usize>() / 2;
    let first_half = graphs.iter().take_while(|graph| {
        left = left.saturating_sub(graph.node_count());
        left > 0
    });
    let (first, second) = graphs.split_at(first_half.count());
    let both = || {
        thread::scope(|scope| {
            scope.spawn(|| lower_all(rules, first));
            lower_all(rules, second)
        })
    };
    let [two, one] = race(rounds, [&mut || time(both), &mut || lower_all(rules, graphs)]);
    println!("ratio peer=one-thread threads=2 {:.2}", two / one);
    Ok(())
}
