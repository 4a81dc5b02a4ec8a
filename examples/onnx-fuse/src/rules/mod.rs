//! The fusions. Patterns say how operations connect, and guards ask [`Graph`] for types and shapes.

mod attention;
mod gelu;
mod leaves;
mod linear;
mod masking;
mod normalization;
mod projections;

use std::collections::BTreeMap;

use match_runtime::{Backend, match_backend};

use crate::{Error, Graph, Value};

/// A rule on an inner node would destroy the match of a larger one, so the larger goes first.
mod phase {
    pub const CLEAN: i32 = 0;
    pub const RECOGNISE: i32 = 1;
    pub const WITHOUT_BIAS: i32 = 2;
    pub const WITHOUT_SCALE: i32 = 3;
    pub const COMBINE: i32 = 4;
    pub const REST: i32 = 5;
}

/// Before it, arithmetic does not broadcast as the rules assume.
const OLDEST_OPSET: i64 = 7;

/// The backend of the rules, which need no state.
#[derive(Debug)]
pub struct Fuse;

#[match_backend]
impl Backend for Fuse {
    type Ir = Graph;
    type Value = Value;
}

/// Fuses what it can, and says how often each rule fired.
pub fn fuse(graph: &mut Graph) -> Result<BTreeMap<String, u64>, Error> {
    let mut fired = BTreeMap::new();
    if graph.opset >= OLDEST_OPSET && !graph.is_trained {
        let coverage = Fuse::rules()?.rewrite(graph, &mut Fuse)?;
        for (rule, count) in coverage.counts().filter(|&(_, count)| count > 0) {
            *fired.entry(rule.method().into()).or_default() += count;
        }
    }
    Ok(fired)
}
