//! The whole of select and emit, beside a hand-written `match` that emits the same instructions.

mod by_hand;
mod code;
mod folds;
mod rules;

use std::hint::black_box;
use std::time::Duration;

use anyhow::{Result, ensure};
use graph_ir::Graph;
use match_runtime::{RuleSet, Strategy};

use crate::race::{race, report, time};
use by_hand::ByHand;
pub use rules::Machine;

pub fn run(graphs: &[Graph], rounds: usize) -> Result<()> {
    let greedy = Machine::rules()?;
    let cheapest = greedy.with_strategy(Strategy::Cheapest);
    let mut by_hand = ByHand::new();
    let (mut machine, mut counts) = (Machine::default(), [0; 2]);
    for graph in graphs {
        by_hand.lower(graph);
        for (count, rules) in counts.iter_mut().zip([cheapest, greedy]) {
            machine.code.clear();
            rules.lower(graph, &mut machine)?;
            *count += machine.code.len();
        }
        ensure!(
            machine.code == by_hand.code,
            "the hand-written selector differs in {}, last at {:?}",
            graph.name(),
            machine.code.iter().rev().zip(by_hand.code.iter().rev()).find(|(a, b)| a != b),
        );
    }
    let subject = format!("lower={}-rules", greedy.iter().len());
    println!("instructions {subject} greedy={} cheapest={}", counts[1], counts[0]);
    let [greedy, by_hand, cheapest] = race(
        rounds,
        [
            &mut || lower_all(greedy, graphs),
            &mut || time(|| graphs.iter().for_each(|graph| black_box(&mut by_hand).lower(graph))),
            &mut || lower_all(cheapest, graphs),
        ],
    );
    let nodes = graphs.iter().map(Graph::node_count).sum();
    report("hand-written", &subject, nodes, [greedy, by_hand]);
    report("greedy", "lower=cheapest", nodes, [cheapest, greedy]);
    Ok(())
}

/// The time to lower `graphs`, which are known to lower.
#[inline(never)]
pub fn lower_all(rules: RuleSet<Machine>, graphs: &[Graph]) -> Duration {
    let mut machine = Machine::default();
    time(|| {
        for graph in graphs {
            machine.code.clear();
            rules.lower(graph, black_box(&mut machine)).expect("the machine has a fallback");
        }
    })
}
