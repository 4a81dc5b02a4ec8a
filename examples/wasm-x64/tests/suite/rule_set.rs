//! No rule is shadowed or ambiguous, and no node type lacks a rule.

use graph_ir::nodes::{FCmpNode, IntToFloatNode, SelectNode, SwitchNode};
use wasm_x64::X64;

use crate::STRATEGIES;

#[test]
fn the_rules_have_no_findings() {
    for strategy in STRATEGIES {
        let findings = X64::rules().unwrap().with_strategy(strategy).check();
        // The patterns of these leave out only what the front end never builds, or what a mirror
        // turns into one of them.
        let findings = findings
            .allow_partial::<FCmpNode>()
            .allow_partial::<IntToFloatNode>()
            .allow_partial::<SelectNode>()
            .allow_partial::<SwitchNode>();
        assert!(findings.is_empty(), "{strategy:?}: {findings}");
    }
}
