//! Operator fusion on a tensor graph with in-place nodes and a nested region.
//!
//! The lint finds a missing ordering edge first, and shows afterwards that fusion kept the cure.

use graph_ir::nodes::InvokeNode;
use graph_ir::{Builder, Graph, GraphError, NodeId, Type};
use match_runtime::reflect::Data;
use match_runtime::{Backend, Patch, match_backend, match_rule, match_rules, matchable_node};

#[derive(Clone, Copy, Data)]
enum Activation {
    Relu,
    LeakyRelu { slope: f32 },
}

#[matchable_node(inputs(x, weights))]
struct Conv2dNode {
    x: NodeId,
    weights: NodeId,
    stride: [u32; 2],
}

#[matchable_node(inputs(x, bias))]
struct BiasNode {
    x: NodeId,
    bias: NodeId,
}

#[matchable_node(inputs(x))]
struct ActivateNode {
    x: NodeId,
    function: Activation,
}

/// `target += x`
#[matchable_node(inputs(target, x), in_place(target))]
struct AccumulateNode {
    target: NodeId,
    x: NodeId,
}

#[matchable_node(inputs(x, weights, bias))]
#[derive(Clone, Copy)]
struct FusedConvNode {
    x: NodeId,
    weights: NodeId,
    bias: NodeId,
    stride: [u32; 2],
    activation: Option<Activation>,
}

struct Fuse;

#[match_backend]
impl Backend for Fuse {
    type Ir = Graph;
    type Value = NodeId;
}

// A rewrite may look through a shared node, but a second convolution would be no gain.
#[match_rules]
impl Fuse {
    #[match_rule("(Bias Conv2d=conv bias)", exclusive)]
    fn bias(&mut self, conv: &Conv2dNode, bias: NodeId, patch: &mut Patch<Graph>) -> NodeId {
        let Conv2dNode { x, weights, stride } = *conv;
        patch.add(FusedConvNode { x, weights, bias, stride, activation: None })
    }

    #[match_rule("(Activate FusedConv{activation: None}=conv)", exclusive)]
    fn activation(
        &mut self,
        root: &ActivateNode,
        conv: &FusedConvNode,
        patch: &mut Patch<Graph>,
    ) -> NodeId {
        patch.add(FusedConvNode { activation: Some(root.function), ..*conv })
    }
}

fn layer(g: &mut Builder, [x, weights, bias]: [NodeId; 3], function: Activation) -> NodeId {
    let x = g.push(Conv2dNode { x, weights, stride: [1, 1] });
    let x = g.push(BiasNode { x, bias });
    g.push(ActivateNode { x, function })
}

/// A side branch reads the input, which a residual block then overwrites.
fn network() -> Result<Graph, GraphError> {
    let mut g = Builder::new();
    let inputs = g.parameters([Type::Opaque; 3]);
    let side = layer(&mut g, inputs, Activation::Relu);
    let body = g.region([Type::Opaque; 3], |g, inputs| {
        let x = layer(g, inputs, Activation::LeakyRelu { slope: 0.1 });
        [g.push(AccumulateNode { target: inputs[0], x })]
    });
    let residual = g.push(InvokeNode { args: inputs.into(), body, results: vec![Type::Opaque] });
    g.finish([side, residual])
}

#[cfg_attr(test, test)]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut graph = network()?;
    let conflicts = graph.conflicts();
    assert_eq!(conflicts.len(), 1);
    for conflict in conflicts {
        println!("{conflict}\n");
        let (first, second) = conflict.cure();
        graph.order(first, second)?;
    }
    println!("{graph}");

    Fuse::rules()?.rewrite(&mut graph, &mut Fuse)?;
    println!("{graph}");
    graph.verify()?;
    assert_eq!(graph.conflicts(), []);
    let classes = graph.all_nodes().filter_map(|id| Some(graph.class(id)?.name()));
    assert!(classes.eq(["FusedConv", "Invoke", "FusedConv", "Accumulate"]));
    Ok(())
}
