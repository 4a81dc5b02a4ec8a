//! A generated set as `#[match_rule]` methods. The package's name gives its size.

#![allow(clippy::too_many_arguments, reason = "a method takes every capture")]

use graph_ir::nodes::*;
use graph_ir::{Graph, NodeId};
use match_runtime::{Backend, RuleSet, match_backend, match_rule, match_rules};
use wasm_x64::nodes::*;

type Reg = u32;

#[derive(Default)]
pub struct Generated {
    code: Vec<u32>,
}

#[match_backend]
impl Backend for Generated {
    type Ir = Graph;
    type Value = Reg;
}

impl Generated {
    #[inline(never)]
    fn emit(&mut self, rule: u32, operands: &[Reg]) -> Reg {
        self.code.push(rule);
        self.code.extend(operands);
        self.code.len() as Reg
    }
}

include!(concat!(env!("OUT_DIR"), "/rules.rs"));

/// The sum, over `nodes`, of one more than the number of the rule that wins there.
#[inline(never)]
pub fn choose(rules: RuleSet<Generated>, graph: &Graph, nodes: &[NodeId]) -> u64 {
    let backend = Generated::default();
    let chosen = nodes.iter().map(|&node| rules.best_match(graph, &backend, node));
    chosen.map(|found| found.map_or(0, |found| found.rule().index() as u64 + 1)).sum()
}
