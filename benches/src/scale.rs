//! Lowering on huge functions, and on two threads.

use std::thread;

use plain_ir::Selector;
use plain_ir::ir::Function;
use rules_30::ByRules;

use crate::generated;
use crate::lowering::lower_all;
use crate::race::{nodes, peak_memory, race, report, time};

const SIZES: [usize; 3] = [100_000, 1_000_000, 10_000_000];

type Shape = fn(usize) -> Function;

const SHAPES: [(&str, Shape); 3] = [
    ("small-blocks", |nodes| generated::mixed(0, nodes)),
    ("loads-and-stores", generated::loads_and_stores),
    ("one-busy-value", generated::one_busy_value),
];

pub fn sizes() {
    for (name, shape) in SHAPES {
        // A rule set keeps its buffers and is never freed, so each costs memory to the end.
        for function in SIZES.into_iter().map(shape) {
            let nodes = function.node_count();
            // Neither the rules nor the emitted code count as memory of the selector.
            let mut selector = ByRules::fresh();
            selector.machine.code.reserve(2 * nodes);
            let bytes = peak_memory(|| selector.lower(&function).len()) / nodes as f64;
            let [first, again] = [ByRules::fresh().rules, selector.rules].map(|rules| {
                selector.rules = rules;
                time(|| selector.lower(&function).len()).as_secs_f64() * 1e9 / nodes as f64
            });
            println!(
                "scale shape={name} nodes={nodes} first={first:.0}ns again={again:.0}ns \
                 memory={bytes:.0}B for each node"
            );
        }
    }
}

/// Two threads that share one rule set each lower half of the nodes, beside one that lowers all.
pub fn threads(functions: &[Function], rounds: usize) {
    let rules = ByRules::fresh().rules;
    let mut left = nodes(functions) / 2;
    let first_half = functions.iter().take_while(|function| {
        left = left.saturating_sub(function.node_count());
        left > 0
    });
    let (first, second) = functions.split_at(first_half.count());
    let lower = |functions| lower_all(&mut ByRules::new(rules), functions);
    let both = || {
        thread::scope(|scope| {
            scope.spawn(|| lower(first));
            lower(second);
        });
    };
    let times = race(rounds, [&mut || time(both), &mut || time(|| lower(functions))]);
    report("two-threads", "one-thread", rules.iter().len(), functions, times);
}
