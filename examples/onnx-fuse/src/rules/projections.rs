//! Self-attention, with the projections of its queries, keys and values.

use match_runtime::{Patch, build, match_pattern, match_rule, match_rules};

use super::attention::scaled;
use super::leaves::*;
use super::{Fuse, phase};
use crate::infer::Dim;
use crate::ops::*;
use crate::tensor::{FLOAT, Tensor};
use crate::{Graph, Value};

/// The linear map that gives queries, keys or values, or all three.
struct Projection {
    weights: Value,
    bias: Option<Value>,
    width: i64,
}

impl Projection {
    fn bias(&self) -> Part {
        self.bias.map_or(Part::Zeros(self.width), Part::Given)
    }
}

#[match_pattern("(Add x bias)", inputs(x), when = is_row(graph, bias_id, x_id))]
fn biased(_: &Graph, bias_id: Value) -> Value {
    bias_id
}

#[match_pattern("(@biased?=bias (MatMul x weights))", inputs(x, weights))]
fn by_batches(_: &Graph, bias: Option<Value>) -> Option<Value> {
    bias
}

/// GPT-2 multiplies the rows of all batches as one matrix.
#[match_pattern("(Reshape (Gemm{alpha: 1.0, beta: 1.0, trans_a: 0, trans_b: 0}=product (Reshape x _) weights bias) _)",
    inputs(x, weights), when = is_row(graph, bias_id, product_id))]
fn by_rows(_: &Graph, bias_id: Value) -> Option<Value> {
    Some(bias_id)
}

#[match_pattern("((@by_batches=bias x weights) | (@by_rows=bias x weights))", inputs(x),
    when = let (Some([batch, length, features]), Some([rows, columns])) = (graph[x_id].dims(), graph[weights_id].dims())
        && features == rows && graph[x_id].element == FLOAT
        && graph[root_id].dims() == Some(&[batch, length, columns].map(Dim::clone))
        && let Some(width @ 1..=MAX_WIDTH) = columns.known())]
fn projection(_: &Graph, weights_id: Value, bias: Option<Value>, width: i64) -> Projection {
    Projection { weights: weights_id, bias, width }
}

#[match_rules]
impl Fuse {
    #[match_rule(
        "(MultiHeadAttention (@scaled?=factor (@projection=q x)) (@projection=k x) (@projection=v x) [] [_..] [_..])",
        exclusive, phase = phase::COMBINE,
        when = has_plain_mask(graph, root)
            && let scale = (f64::from(root.scale) * factor.unwrap_or(&1.0)) as f32 && scale.is_normal())]
    #[expect(clippy::too_many_arguments)]
    fn attention(
        &mut self,
        root: &MultiHeadAttentionNode,
        x: Value,
        q: Projection,
        k: Projection,
        v: Projection,
        scale: f32,
        graph: &Graph,
        patch: &mut Patch<Graph>,
    ) -> Value {
        let parts = [&q, &k, &v];
        let weights = pack(graph, patch, parts.map(|it| Part::Given(it.weights)));
        let bias = pack(graph, patch, parts.map(Projection::bias));
        patch.add(with_projection(root, [x, weights, bias], parts.map(|it| it.width), scale))
    }

    #[match_rule(
        "(MultiHeadAttention (Split{axis: -1 | 2}.0=parts (@projection=all x) _..) Split.1=parts Split.2=parts [] [_..] [_..])",
        exclusive, phase = phase::COMBINE,
        when = has_plain_mask(graph, root)
            && let [Some(q), Some(k), Some(v)] = [root.q, root.k, root.v].map(|it| graph[it].width())
            && let widths = [q, k, v] && q.saturating_add(k).saturating_add(v) == all.width)]
    fn packed_attention(
        &mut self,
        root: &MultiHeadAttentionNode,
        x: Value,
        all: Projection,
        widths: [i64; 3],
        patch: &mut Patch<Graph>,
    ) -> Value {
        let bias = all.bias().value(patch);
        patch.add(with_projection(root, [x, all.weights, bias], widths, root.scale))
    }
}

/// The two operations read the other forms of a mask in different ways.
fn has_plain_mask(graph: &Graph, node: &MultiHeadAttentionNode) -> bool {
    node.mask.is_none_or(|mask| graph[mask].rank() == Some(2))
}

fn with_projection(
    node: &MultiHeadAttentionNode,
    [x, weights, bias]: [Value; 3],
    widths: [i64; 3],
    scale: f32,
) -> Op {
    let &MultiHeadAttentionNode { mask, attention_bias, num_heads, mask_filter_value, .. } = node;
    Op::Attention {
        x,
        weights,
        bias,
        mask,
        past: None,
        attention_bias,
        num_heads,
        scale,
        qkv_hidden_sizes: widths.into(),
        mask_filter_value,
    }
}

#[derive(Clone, Copy)]
enum Part {
    Given(Value),
    Zeros(i64),
}

impl Part {
    fn value(self, patch: &mut Patch<Graph>) -> Value {
        match self {
            Self::Given(value) => value,
            Self::Zeros(width) => {
                patch.add(Op::Constant { value: Tensor::filled(FLOAT, 0.0, width) })
            }
        }
    }
}

/// Joins the parts now if the file holds them all, and else when the model runs.
fn pack(graph: &Graph, patch: &mut Patch<Graph>, parts: [Part; 3]) -> Value {
    let tensors = parts.map(|part| match part {
        Part::Given(value) => graph[value].tensor.clone(),
        Part::Zeros(width) => Some(Tensor::filled(FLOAT, 0.0, width)),
    });
    if let [Some(q), Some(k), Some(v)] = &tensors
        && let Some(value) = Tensor::join(&[q, k, v])
    {
        return patch.add(Op::Constant { value });
    }
    let axis =
        if matches!(parts[0], Part::Given(it) if graph[it].rank() == Some(2)) { 1 } else { 0 };
    let parts = parts.map(|part| part.value(patch));
    build!(patch, (Concat{axis} parts..))
}
