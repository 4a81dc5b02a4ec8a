//! Layer normalisation, alone and with the sum before it.

use match_runtime::{Patch, build, match_pattern, match_rule, match_rules};

use super::leaves::*;
use super::{Fuse, phase};
use crate::ops::*;
use crate::tensor::{FLOAT, INT32, Tensor};
use crate::{Graph, Value};

/// The mean along the last axis alone.
#[match_pattern("(ReduceMean{keepdims: 1, axes} x input..)", inputs(x),
    when = let Some(axes) = axes.clone().or_else(|| graph[input.next()?.id()].known_integers())
        && let [axis] = axes[..]
        && graph[x_id].axis_from_end(axis) == Some(-1))]
fn mean(_: &Graph) {}

/// Half-precision models compute the statistics in single precision, as `LayerNormalization` does.
#[match_pattern("(Cast{to: FLOAT} x)", inputs(x))]
fn widened(_: &Graph) {}

#[match_pattern("((Pow x @two) | (Mul x x))", inputs(x))]
fn square(_: &Graph) {}

/// The standard deviation of what is already centred. It finds epsilon.
#[match_pattern("(Sqrt (Add (@mean (@square (@widened? x))) @scalar=epsilon))", inputs(x))]
fn deviation(_: &Graph, epsilon: f64) -> f32 {
    epsilon as f32
}

/// `x` with a mean of 0 and a variance of 1. A model may compute the difference once or twice.
#[match_pattern(
    "(Cast? ((Div (@widened? (Sub x (@mean x))) (@deviation=epsilon (Sub x (@mean x))))
           | (Mul (@widened? (Sub x (@mean x))) (Reciprocal (@deviation=epsilon (Sub x (@mean x)))))))",
    inputs(x),
    when = is_elementwise(graph, root_id, root_id)
)]
fn standardized(_: &Graph, epsilon: f32) -> f32 {
    epsilon
}

/// A `LayerNormalization` that onnxruntime's larger operations can take in. It finds epsilon.
#[match_pattern("(LayerNorm{axis, epsilon, stash_type: FLOAT} x gamma beta..)", inputs(x, gamma),
    when = graph[x_id].rank() == Some(3) && matches!(axis, -1 | 2)
        && is_elementwise(graph, root_id, x_id) && is_row(graph, gamma_id, x_id)
        && let beta = beta.next().map(|beta| beta.id())
        && beta.is_none_or(|beta| is_row(graph, beta, x_id)))]
fn last_axis_norm(_: &Graph, epsilon: f32, beta: Option<Value>) -> Norm {
    Norm { epsilon, beta }
}

struct Norm {
    epsilon: f32,
    beta: Option<Value>,
}

/// Rows of a table, by ids that the caller gives.
#[match_pattern("(Gather{axis: 0} table ids)", inputs(table, ids),
    when = graph[ids_id].is_input && graph[ids_id].rank() == Some(2) && is_table(graph, table_id))]
fn lookup(_: &Graph) {}

/// The first rows of a table.
#[match_pattern("(Gather{axis: 0} table at)", inputs(table),
    when = graph[at_id].is_positions && is_table(graph, table_id))]
fn first_rows(_: &Graph) {}

#[match_rules]
impl Fuse {
    #[match_rule("(Add (Mul (@standardized=epsilon (@widened? x)) gamma) beta)",
        exclusive, phase = phase::RECOGNISE,
        when = is_elementwise(graph, root_id, x_id) && is_row(graph, gamma_id, x_id) && is_row(graph, beta_id, x_id))]
    fn layer_norm(
        &mut self,
        x: Value,
        gamma: Value,
        beta: Value,
        epsilon: f32,
        patch: &mut Patch<Graph>,
    ) -> Value {
        build!(patch, (LayerNorm{epsilon} x gamma beta))
    }

    #[match_rule("(Mul (@standardized=epsilon (@widened? x)) gamma)", exclusive, phase = phase::WITHOUT_BIAS,
        when = is_elementwise(graph, root_id, x_id) && is_row(graph, gamma_id, x_id))]
    fn layer_norm_without_bias(
        &mut self,
        x: Value,
        gamma: Value,
        epsilon: f32,
        patch: &mut Patch<Graph>,
    ) -> Value {
        build!(patch, (LayerNorm{epsilon} x gamma))
    }

    #[match_rule("(@standardized=epsilon (@widened? x))", exclusive, phase = phase::WITHOUT_SCALE,
        when = is_elementwise(graph, root_id, x_id) && let Some(width @ 1..=MAX_WIDTH) = graph[x_id].width())]
    fn layer_norm_without_scale(
        &mut self,
        x: Value,
        width: i64,
        epsilon: f32,
        graph: &Graph,
        patch: &mut Patch<Graph>,
    ) -> Value {
        let value = Tensor::filled(graph[x].element, 1.0, width);
        build!(patch, (LayerNorm{epsilon} x Constant{value}))
    }

    #[match_rule("(@last_axis_norm=norm (Add=sum x skip bias) gamma)", exclusive, phase = phase::COMBINE,
        when = is_residual(graph, sum_id, x_id, skip_id) && is_row(graph, bias_id, x_id))]
    fn bias_skip_layer_norm(
        &mut self,
        x: Value,
        skip: Value,
        bias: Value,
        gamma: Value,
        norm: Norm,
        patch: &mut Patch<Graph>,
    ) -> Value {
        let Norm { epsilon, beta } = norm;
        patch.add(Op::SkipLayerNorm { x, skip, gamma, beta, bias: Some(bias), epsilon, results: 1 })
    }

    #[match_rule("(@last_axis_norm=norm (Add=sum x skip) gamma)", exclusive, phase = phase::COMBINE,
        when = is_residual(graph, sum_id, x_id, skip_id))]
    fn skip_layer_norm(
        &mut self,
        x: Value,
        skip: Value,
        gamma: Value,
        norm: Norm,
        patch: &mut Patch<Graph>,
    ) -> Value {
        let Norm { epsilon, beta } = norm;
        patch.add(Op::SkipLayerNorm { x, skip, gamma, beta, bias: None, epsilon, results: 1 })
    }

    // Where the normalisation comes before a layer, the sum also goes round that layer.
    #[match_rule("(@last_axis_norm=norm (Add=sum x skip bias) gamma)", provides(sum), exclusive, phase = phase::COMBINE,
        when = is_residual(graph, sum_id, x_id, skip_id) && is_row(graph, bias_id, x_id) && let row = Some(bias_id))]
    #[match_rule("(@last_axis_norm=norm (Add=sum x skip) gamma)", provides(sum), phase = phase::COMBINE,
        when = is_residual(graph, sum_id, x_id, skip_id) && let row = None)]
    fn skip_layer_norm_and_sum(
        &mut self,
        x: Value,
        skip: Value,
        row: Option<Value>,
        gamma: Value,
        norm: Norm,
        patch: &mut Patch<Graph>,
    ) -> (Value, Value) {
        let Norm { epsilon, beta } = norm;
        let node =
            patch.add(Op::SkipLayerNorm { x, skip, gamma, beta, bias: row, epsilon, results: 4 });
        (node, Value(node.0, 3))
    }

    #[match_rule(
        "(@last_axis_norm=norm (Add=sum (@lookup=word words ids) (@lookup segments types) (@first_rows=position positions)) gamma)",
        exclusive, phase = phase::COMBINE,
        when = let Some(beta) = norm.beta && graph[ids_id].shape == graph[types_id].shape
            && is_residual(graph, sum_id, word_id, position_id) && graph[segments_id].width() == graph[sum_id].width())]
    #[expect(clippy::too_many_arguments, reason = "the operation has seven inputs")]
    fn embed_layer_norm(
        &mut self,
        ids: Value,
        types: Value,
        words: Value,
        positions: Value,
        segments: Value,
        gamma: Value,
        beta: Value,
        norm: Norm,
        patch: &mut Patch<Graph>,
    ) -> Value {
        build!(patch, (EmbedLayerNorm{epsilon: norm.epsilon}
            (Cast{to: INT32} ids) (Cast{to: INT32} types) words positions segments gamma beta))
    }
}

/// Whether `x` has the shape of the sum, and `skip` too or but for the batch.
fn is_residual(graph: &Graph, sum: Value, x: Value, skip: Value) -> bool {
    let Some([batch, length, width]) = graph[sum].dims() else { return false };
    let fits = match graph[skip].dims() {
        Some([b, l, w]) => (b == batch || b.is(1)) && graph.symbols.agrees(length, l) && w == width,
        Some([l, w]) => graph.symbols.agrees(length, l) && w == width,
        _ => false,
    };
    fits && graph[x].has_type_of(&graph[sum])
}

fn is_table(graph: &Graph, table: Value) -> bool {
    let table = &graph[table];
    table.element == FLOAT && table.rank() == Some(2) && table.tensor.is_some()
}
