//! Named patterns for constants, however the model stores or computes them.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_PI, SQRT_2};

use match_runtime::match_pattern;

use crate::tensor::{FLOAT, FLOAT16};
use crate::{Graph, Value};

#[match_pattern("k", when = let Some(value) = graph[k_id].float)]
pub fn scalar(_: &Graph, value: f64) -> f64 {
    value
}

macro_rules! numbers {
    ($($name:ident = $value:expr),* $(,)?) => {$(
        #[match_pattern("k", when = is_about(graph, k_id, $value))]
        pub fn $name(_: &Graph) {}
    )*};
}

numbers! {
    half = 0.5,
    one = 1.0,
    two = 2.0,
    three = 3.0,
    sqrt_2 = SQRT_2,
    sqrt_half = FRAC_1_SQRT_2,
    sqrt_2_over_pi = FRAC_2_PI.sqrt(),
    cube_weight = 0.044715,
}

/// Whether it is `wanted`, but for rounding to its type or to seven digits.
fn is_about(graph: &Graph, value: Value, wanted: f64) -> bool {
    let tolerance = if graph[value].element == FLOAT16 { 4.9e-4 } else { 1e-6 };
    graph[value].float.is_some_and(|found| (found / wanted - 1.0).abs() <= tolerance)
}

/// Whether `root` has the shape of `x`, and a type for which onnxruntime has the fused operations.
pub fn is_elementwise(graph: &Graph, root: Value, x: Value) -> bool {
    matches!(graph[x].element, FLOAT | FLOAT16) && graph[root].has_type_of(&graph[x])
}

/// Whether `vector` has one element for each along the last axis of `x`.
pub fn is_row(graph: &Graph, vector: Value, x: Value) -> bool {
    let (vector, x) = (&graph[vector], &graph[x]);
    vector.rank() == Some(1)
        && vector.element == x.element
        && x.shape.last.ends_with(&vector.shape.last)
}

/// The longest vector of ones or zeros that a rule makes up, since a declared size may be absurd.
pub const MAX_WIDTH: i64 = 1 << 20;
