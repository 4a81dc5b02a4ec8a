//! Multi-head attention, from given queries, keys and values.

use match_runtime::{Patch, Uses, build, match_pattern, match_rule, match_rules};

use super::leaves::*;
use super::masking::{Masking, adjusted};
use super::{Fuse, phase};
use crate::infer::Dim;
use crate::ops::*;
use crate::tensor::{FLOAT, Tensor};
use crate::{Graph, Value};

/// The first opset whose `Constant` may hold integers.
const OLDEST_OPSET: i64 = 9;

/// From this opset on, `Softmax` takes the last axis by default.
const LAST_AXIS_SOFTMAX: i64 = 13;

/// It finds the factor.
#[match_pattern("(Mul|Div=op x @scalar=k)", inputs(x), when = graph[op_id].has_type_of(&graph[x_id]))]
pub fn scaled(graph: &Graph, op_id: Value, k: f64) -> f64 {
    if graph.opcode(op_id) == "Div" { k.recip() } else { k }
}

/// Cuts the last of three axes into heads, and finds how many. How the shape is computed is no matter.
#[match_pattern("(Reshape x _)", inputs(x),
    when = let (Some([batch, length, _]), Some([b, l, count, _])) = (graph[x_id].dims(), graph[root_id].dims())
        && (b, l) == (batch, length) && let Some(count @ 1..) = count.known()
        && has_one_reader(graph, uses.table(), root_id))]
fn cut(_: &Graph, count: i64) -> i64 {
    count
}

/// Batch, head, position, feature.
#[match_pattern("(Transpose{perm: [0, 2, 1, 3]} (@cut=count x))", inputs(x),
    when = has_one_reader(graph, uses.table(), root_id))]
fn heads(_: &Graph, count: i64) -> i64 {
    count
}

/// Swaps the last two of four axes.
#[match_pattern("((Transpose{perm: [0, 1, 3, 2]} x) | (@flipped_in_three_axes x))", inputs(x))]
fn flipped(_: &Graph) {}

#[match_pattern("(Reshape (Transpose{perm: [0, 2, 1]} (Reshape=flat x _)) _)", inputs(x),
    when = let Some([batch, heads, rows, columns]) = graph[x_id].dims()
        && graph[flat_id].shape.last.ends_with(&[rows, columns].map(Dim::clone))
        && graph[root_id].dims() == Some(&[batch, heads, columns, rows].map(Dim::clone)))]
fn flipped_in_three_axes(_: &Graph) {}

/// Batch, head, feature, position.
#[match_pattern(
    "((Transpose{perm: [0, 2, 3, 1]} (@cut=count x)) | (@flipped (@heads=count x)))",
    inputs(x)
)]
fn transposed_heads(_: &Graph, count: i64) -> i64 {
    count
}

#[match_pattern("(Softmax{axis} scores)", inputs(scores),
    when = matches!((axis, graph.opset), (Some(-1 | 3), _) | (None, LAST_AXIS_SOFTMAX..))
        && has_one_reader(graph, uses.table(), root_id))]
fn probabilities(_: &Graph) {}

/// PyTorch gives zeros where a query sees no key at all, and `Softmax` NaNs.
#[match_pattern("(Where (IsNaN x) @scalar=zero x)", inputs(x),
    when = *zero == 0.0 && graph[root_id].has_type_of(&graph[x_id]) && has_one_reader(graph, uses.table(), root_id))]
fn without_nans(_: &Graph) {}

#[match_pattern("(Reshape x _)", inputs(x),
    when = graph[x_id].shape.is_ranked && graph[root_id].has_type_of(&graph[x_id]))]
fn same_shape(_: &Graph) {}

#[match_rules]
impl Fuse {
    // Not `exclusive`: exporters take the `Shape` of inner values, for what goes with the match.
    #[match_rule(
        "(Reshape (Transpose{perm: [0, 2, 1, 3]} (@same_shape? (MatMul
            (@without_nans?=no_nans (@probabilities (@adjusted?=second (@adjusted?=first (@scaled?=s1 (MatMul
                (@scaled?=s2 (@heads=q_heads q))
                (@scaled?=s3 (@transposed_heads=k_heads k))))))))
            (@heads=v_heads v)))) _)",
        phase = phase::RECOGNISE,
        when = graph.opset >= OLDEST_OPSET && graph[q_id].element == FLOAT
            && q_heads == k_heads && q_heads == v_heads
            && let (Some([batch, queries, width]), Some([k_batch, keys, k_width]), Some([v_batch, values, v_width]))
                = (graph[q_id].dims(), graph[k_id].dims(), graph[v_id].dims())
            && (k_batch, v_batch, k_width, values) == (batch, batch, width, keys)
            && let Some(result) = joined_heads(graph, root_id, [batch, queries, v_width])
            && let Some(masking) = Masking::new([first, second], queries == keys)
            // To the fused operations, a scale of 0 means the default.
            && let scale = [s1, s2, s3].into_iter().flatten().product::<f64>() as f32
            && scale.is_normal())]
    #[expect(clippy::too_many_arguments)]
    fn multi_head_attention(
        &mut self,
        q: Value,
        k: Value,
        v: Value,
        q_heads: i64,
        scale: f32,
        masking: Masking,
        no_nans: Option<()>,
        result: Joined,
        patch: &mut Patch<Graph>,
    ) -> Value {
        let (mask, attention_bias) = (masking.mask(patch), masking.bias(patch));
        let mut out = patch.add(Op::MultiHeadAttention {
            q,
            k,
            v,
            bias: None,
            mask,
            attention_bias,
            num_heads: q_heads,
            scale,
            mask_filter_value: masking.padding(),
        });
        // A row of NaNs among the probabilities gives just that head's features as NaNs.
        if no_nans.is_some() && !masking.is_finite() {
            let value = Tensor::filled(FLOAT, 0.0, 1);
            out = build!(patch, (Where (IsNaN out) Constant{value} out));
        }
        let Joined::Rows { width } = result else { return out };
        let value = Tensor::of_integers(&[-1, width]);
        build!(patch, (Reshape out Constant{value}))
    }
}

/// The shape in which a model wants the heads side by side.
enum Joined {
    Batches,
    Rows { width: i64 },
}

fn joined_heads(graph: &Graph, root: Value, wanted @ [.., width]: [&Dim; 3]) -> Option<Joined> {
    match graph[root].dims()? {
        [_, last] if last == width => {
            Some(Joined::Rows { width: width.known().filter(|&it| it > 0)? })
        }
        dims => dims.iter().eq(wanted).then_some(Joined::Batches),
    }
}

/// Whether one node reads its elements, besides a test for NaNs. Fusing would else compute them twice.
fn has_one_reader(graph: &Graph, uses: &Uses<Graph>, value: Value) -> bool {
    let mut readers =
        uses.users(value).filter(|&user| !matches!(graph.opcode(user), "Shape" | "IsNaN"));
    !uses.is_output(value) && readers.nth(1).is_none()
}
