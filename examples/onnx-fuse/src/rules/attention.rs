//! Multi-head self-attention, with the projections of its queries, keys and values.

use match_runtime::{Patch, Uses, build, match_pattern, match_rule, match_rules};

use super::leaves::*;
use super::{Fuse, phase};
use crate::infer::{Dim, Mask};
use crate::ops::*;
use crate::tensor::{FLOAT, INT32, Tensor};
use crate::{Graph, Value};

/// The first opset whose `Constant` may hold integers.
const OLDEST_OPSET: i64 = 9;

/// From this opset on, `Softmax` takes the last axis by default.
const LAST_AXIS_SOFTMAX: i64 = 13;

/// Adding this to a score gives the same as replacing it.
const SWAMPING: f64 = -1e30;

/// The linear map that gives queries, keys or values.
struct Projection {
    weights: Value,
    bias: Option<Value>,
    width: i64,
}

/// It finds the factor.
#[match_pattern("(Mul|Div=op x @scalar=k)", inputs(x), when = graph[op_id].has_type_of(&graph[x_id]))]
fn scaled(graph: &Graph, op_id: Value, k: f64) -> f64 {
    if graph.opcode(op_id) == "Div" { k.recip() } else { k }
}

#[match_pattern("(Add x bias)", inputs(x), when = is_row(graph, bias_id, x_id))]
fn biased(_: &Graph, bias_id: Value) -> Value {
    bias_id
}

#[match_pattern("(@biased?=bias (MatMul x weights))", inputs(x),
    when = let Some([rows, columns]) = graph[weights_id].dims()
        && graph[x_id].shape.last.last() == Some(rows)
        && let Some(width @ 1..=MAX_WIDTH) = columns.known()
        && has_one_reader(graph, uses.table(), root_id))]
fn projection(_: &Graph, weights_id: Value, bias: Option<Value>, width: i64) -> Projection {
    Projection { weights: weights_id, bias, width }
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

/// It hides the keys that are padding, and finds the mask with what to add to their scores.
#[match_pattern("((Add scores mask) | (Where mask @scalar scores) | (Where mask scores @scalar))", inputs(scores),
    when = graph[root_id].has_type_of(&graph[scores_id]) && let Some(found) = key_mask(graph, root_id, scores_id, mask_id))]
fn masked(_: &Graph, found: Mask) -> Mask {
    found
}

/// It adds anything else, such as relative positions, and finds that.
#[match_pattern("(Add scores bias)", inputs(scores),
    when = graph[root_id].has_type_of(&graph[scores_id])
        && let (Some([.., length]), Some([_, _, _, keys])) = (graph[root_id].dims(), graph[bias_id].dims())
        && keys == length && fits_batch_and_heads(graph, bias_id, root_id))]
fn offset(_: &Graph, bias_id: Value) -> Value {
    bias_id
}

#[match_pattern("(Softmax{axis} scores)", inputs(scores),
    when = matches!((axis, graph.opset), (Some(-1 | 3), _) | (None, LAST_AXIS_SOFTMAX..))
        && has_one_reader(graph, uses.table(), root_id))]
fn probabilities(_: &Graph) {}

#[match_rules]
impl Fuse {
    // Not `exclusive`: exporters take the `Shape` of inner values, for what goes with the match.
    #[match_rule(
        "(Reshape (Transpose{perm: [0, 2, 1, 3]} (MatMul
            (@probabilities (@masked?=mask (@offset?=offset (@scaled?=s1 (MatMul
                (@scaled?=s2 (@heads=q_heads (@scaled?=s3 (@projection=q x))))
                (@scaled?=s4 (@transposed_heads=k_heads (@projection=k x))))))))
            (@heads=v_heads (@projection=v x)))) _)",
        phase = phase::COMBINE,
        when = graph.opset >= OLDEST_OPSET && graph[x_id].element == FLOAT
            && q_heads == k_heads && q_heads == v_heads && q.width == k.width
            && let Some([batch, length, _]) = graph[x_id].dims()
            && graph[root_id].dims() == Some(&[batch.clone(), length.clone(), Dim::from(v.width)])
            // To `Attention`, a scale of 0 means the default.
            && let factor = [s1, s2, s3, s4].into_iter().flatten().product::<f64>()
            && (factor as f32).is_normal())]
    #[expect(clippy::too_many_arguments)]
    fn attention(
        &mut self,
        x: Value,
        q: Projection,
        k: Projection,
        v: Projection,
        q_heads: i64,
        factor: f64,
        mask: Option<Mask>,
        offset: Option<Value>,
        graph: &Graph,
        patch: &mut Patch<Graph>,
    ) -> Value {
        let parts = [&q, &k, &v];
        let weights = pack(graph, patch, parts.map(|it| Part::Given(it.weights)));
        let bias =
            pack(graph, patch, parts.map(|it| it.bias.map_or(Part::Zeros(it.width), Part::Given)));
        let attention = Op::Attention {
            x,
            weights,
            bias,
            past: None,
            num_heads: q_heads,
            scale: factor as f32,
            qkv_hidden_sizes: parts.map(|it| it.width).into(),
            mask_filter_value: mask.map(|it| it.padding as f32),
            mask: mask.map(|it| build!(patch, (Cast{to: INT32} it.source))),
            attention_bias: offset.map(|it| for_each_query(graph, patch, it)),
        };
        patch.add(attention)
    }
}

/// Whether one node reads its elements. Fusing would else compute them twice.
fn has_one_reader(graph: &Graph, uses: &Uses<Graph>, value: Value) -> bool {
    let mut readers = uses.users(value).filter(|&user| graph.opcode(user) != "Shape");
    !uses.is_output(value) && readers.nth(1).is_none()
}

/// What `root` adds to `scores`, if that is 0 for each token and one number for all padding.
fn key_mask(graph: &Graph, root: Value, scores: Value, mask: Value) -> Option<Mask> {
    let (found, [batch, _, _, length]) = (graph[mask].mask?, graph[scores].dims()?) else {
        return None;
    };
    let added = |condition: f64| match graph.nodes[root.0].inputs[..] {
        [_, a, b] => match if condition != 0.0 { a? } else { b? } {
            chosen if chosen == scores => Some(0.0),
            fill => graph[fill].float.filter(|&fill| fill <= SWAMPING),
        },
        _ => Some(condition),
    };
    let (token, padding) = (added(found.token)?, added(found.padding)?);
    let fits =
        graph[mask].rank()? == 4 && graph[found.source].dims()? == [batch.clone(), length.clone()];
    (fits && token == 0.0 && padding < 0.0).then_some(Mask { token, padding, ..found })
}

/// `Attention` broadcasts a bias over the batch and the heads, and needs to know that it may.
fn fits_batch_and_heads(graph: &Graph, bias: Value, scores: Value) -> bool {
    let mut pairs = graph[bias].shape.last.iter().zip(&graph[scores].shape.last);
    pairs.all(|(own, full)| own == full || own.is(1))
}

/// Repeats a bias for each query, which `Attention` does not do itself.
fn for_each_query(graph: &Graph, patch: &mut Patch<Graph>, bias: Value) -> Value {
    if matches!(graph[bias].dims(), Some([.., queries, keys]) if queries == keys) {
        return bias;
    }
    let value = Tensor::of_integers(&[3, 3]);
    build!(patch, (Expand bias (Gather (Shape bias) Constant{value})))
}

#[derive(Clone, Copy)]
enum Part {
    Given(Value),
    Zeros(i64),
}

/// Joins the parts now if the file holds them all, and else when the model runs.
fn pack(graph: &Graph, patch: &mut Patch<Graph>, parts: [Part; 3]) -> Value {
    let zeros = |width| Tensor::filled(FLOAT, 0.0, width);
    let tensors = parts.map(|part| match part {
        Part::Given(value) => graph[value].tensor.clone(),
        Part::Zeros(width) => Some(zeros(width)),
    });
    if let [Some(q), Some(k), Some(v)] = &tensors
        && let Some(value) = Tensor::join(&[q, k, v])
    {
        return patch.add(Op::Constant { value });
    }
    let axis =
        if matches!(parts[0], Part::Given(it) if graph[it].rank() == Some(2)) { 1 } else { 0 };
    let parts = parts.map(|part| match part {
        Part::Given(value) => value,
        Part::Zeros(width) => patch.add(Op::Constant { value: zeros(width) }),
    });
    build!(patch, (Concat{axis} parts..))
}
