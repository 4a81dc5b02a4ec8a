//! Node types as a user would declare them, and a graph that several tests share.

use graph_ir::nodes::InvokeNode;
use graph_ir::{Builder, Graph, NodeId, RegionId, Type};
use match_runtime::matchable_node;
use match_runtime::reflect::Data;

#[matchable_node(inputs(items))]
pub struct ReadNode {
    pub items: Vec<NodeId>,
}

#[matchable_node(inputs(target, others), in_place(target))]
pub struct UpdateNode {
    pub target: NodeId,
    pub others: Vec<NodeId>,
}

#[matchable_node(inputs(of), view_of = of)]
pub struct ViewNode {
    pub of: NodeId,
}

#[matchable_node(inputs(of), ignorable(of))]
pub struct ShapeNode {
    pub of: NodeId,
}

#[derive(Clone, Debug, Data)]
pub enum Padding {
    Same,
    Fixed(u8, i128),
    Fill { value: f32, r#type: Option<char> },
}

/// Neither `Clone` nor `PartialEq`: `Data` alone must do.
#[derive(Data)]
pub struct Window<T> {
    pub size: [T; 2],
    pub padding: Padding,
}

/// Has a field of every kind.
#[matchable_node(inputs(pair, bias), edges(state), regions(bodies), results = many)]
pub struct ConvNode {
    pub name: String,
    pub state: Box<[NodeId]>,
    pub pair: [NodeId; 2],
    pub window: Window<u16>,
    pub bias: Option<NodeId>,
    pub weights: Vec<(f64, bool)>,
    pub bodies: Vec<RegionId>,
    pub results: Vec<Type>,
}

#[matchable_node(id = NodeId)]
#[derive(Debug, PartialEq)]
pub enum Layer {
    Zeros,
    Scale(NodeId, u128),
    /// Has the name of a ready node.
    Add {
        left: NodeId,
        right: NodeId,
    },
}

pub fn nested_regions(depth: usize) -> Graph {
    let mut g = Builder::new();
    let mut parameters = vec![g.parameter(Type::I32)];
    for _ in 0..depth {
        g.begin_region();
        parameters.push(g.parameter(Type::I32));
    }
    let mut result = parameters.pop().unwrap();
    for parameter in parameters.into_iter().rev() {
        let body = g.end_region([result]);
        result = g.push(InvokeNode { args: vec![parameter], body, results: vec![Type::I32] });
    }
    g.finish([result]).unwrap()
}
