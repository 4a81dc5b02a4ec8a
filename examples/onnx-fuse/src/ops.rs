//! All that the library needs to know of ONNX. An undeclared operation is never matched or removed.

use match_runtime::{Ir, Replacement, Rewritable, Schedule, operations};

use crate::graph::{Attribute, Graph, Node, Value};
use crate::tensor::Tensor;

operations! {
    from node: Node {
        opcode: &str = &node.opcode,
        inputs: Value = node.inputs.iter().copied(),
        results = node.outputs.len(),
        attributes: Attribute = &node.attributes,
    }
    attributes {
        i64 = Attribute::Int, f32 = Attribute::Float, Vec<i64> = Attribute::Ints,
        String = Attribute::String, Tensor = Attribute::Tensor,
    }
    pub enum Op {
        #[node(shareable)] Constant { value: Tensor },
        #[node(shareable)] OtherConstant { .. } = "Constant",
        #[node(commutative, associative)] Add(a, b),
        #[node(commutative, associative)] Mul(a, b),
        Sub(a, b), Div(a, b), Pow(x, y), Sqrt(x), Reciprocal(x), Erf(x), Tanh(x), IsNaN(x), MatMul(a, b),
        Cast(x) { to: i64, saturate: Option<i64> },
        Concat(parts..) { axis: i64 },
        Expand(x, shape),
        Gather(table, indices) { axis: i64 = 0 },
        ReduceMean(x, axes_input?) { axes: Option<Vec<i64>>, keepdims: i64 = 1, noop_with_empty_axes: i64 = 0 },
        Reshape(x, shape) { allowzero: Option<i64> },
        Shape(x) { start: Option<i64>, end: Option<i64> },
        Softmax(x) { axis: Option<i64> },
        #[node(results = many)] Split(x, sizes?) { axis: i64 = 0, .. },
        Transpose(x) { perm: Vec<i64> },
        Where(condition, a, b),
        // What computes shapes and masks, and so may be left unused by a fusion.
        ConstantOfShape(shape) { .. }, Equal(a, b), Identity(x), Not(x), Range(start, limit, delta),
        Slice(x, bounds?..) { .. }, Squeeze(x, axes?) { .. }, Unsqueeze(x, axes?) { .. },
        // What fusions build.
        Gemm(a, b, c) { alpha: f32 = 1.0, beta: f32 = 1.0, trans_a as "transA": i64 = 0, trans_b as "transB": i64 = 0 },
        Gelu(x) { approximate: Option<String> },
        LayerNorm(x, scale, bias?) { axis: i64 = -1, epsilon: f32 = 1e-5, stash_type: i64 = 1 } = "LayerNormalization",
        ErfGelu(x) = "com.microsoft.Gelu",
        BiasGelu(x, bias) = "com.microsoft.BiasGelu",
        FastGelu(x, bias?) = "com.microsoft.FastGelu",
        #[node(results = many)]
        SkipLayerNorm(x, skip, gamma, beta?, bias?) { epsilon: f32 } = "com.microsoft.SkipLayerNormalization",
        #[node(results = 2)]
        EmbedLayerNorm(ids, segment_ids?, words, positions, segments?, gamma, beta) { epsilon: f32 }
            = "com.microsoft.EmbedLayerNormalization",
        MultiHeadAttention(q, k, v, bias?, mask?, attention_bias?) { num_heads: i64, scale: f32, mask_filter_value: Option<f32> }
            = "com.microsoft.MultiHeadAttention",
        Attention(x, weights, bias, mask?, past?, attention_bias?) {
            num_heads: i64, scale: f32, qkv_hidden_sizes: Vec<i64>, mask_filter_value: Option<f32>,
        } = "com.microsoft.Attention",
    }
}

impl Ir for Graph {
    type Id = Value;
    type Node<'a> = Op;

    fn index(&self, value: Value) -> usize {
        value.0
    }

    fn node(&self, Value(node, output): Value) -> Option<Op> {
        self.operation(node).filter(|_| output == 0).map(Op::decode)
    }

    fn result_of(&self, Value(node, output): Value) -> Option<(Value, usize)> {
        (output > 0).then_some((Value(node, 0), output))
    }

    fn schedule(&self, schedule: &mut Schedule<Value>) {
        schedule.parameters(self.parameters());
        schedule.nodes(self.order().map(|node| Value(node, 0)));
        schedule.outputs(self.outputs.iter().map(|&(_, value)| value));
    }
}

type Edited = Result<(), Box<dyn std::error::Error + Send + Sync>>;

impl Rewritable for Graph {
    type NewNode = Op;

    fn next_id(&self, staged: &[Op]) -> Value {
        Value(self.nodes.len() + staged.len(), 0)
    }

    fn insert(&mut self, op: Op, before: Value) -> Edited {
        let operations::Parts { opcode, inputs, attributes, results, .. } = op.encode()?;
        let attributes = attributes.into_iter().map(|(key, value)| (key.into(), value)).collect();
        let node = Node { opcode: opcode.into(), inputs, attributes, ..Node::default() };
        self.insert_before(node, results, before.0);
        Ok(())
    }

    fn replace(&mut self, change: &Replacement<Value>) -> Edited {
        change.values().iter().for_each(|&(old, new)| self.inherit(old, new));
        // Each field but the last holds one input, so a field's number is its place among them.
        change
            .edges()
            .for_each(|it| self.set_input(it.user().0, it.slot() + it.index(), it.value()));
        change.outputs().iter().for_each(|&(index, value)| self.outputs[index].1 = value);
        Ok(())
    }

    fn remove(&mut self, node: Value) {
        self.nodes[node.0].is_removed = true;
    }
}
