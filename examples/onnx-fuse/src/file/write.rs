//! Turns a graph back into a file.

use std::collections::{BTreeSet, HashSet};

use onnx_protobuf::attribute_proto::AttributeType;
use onnx_protobuf::{AttributeProto, NodeProto, OperatorSetIdProto};
use protobuf::Message;

use super::wire::{self, Pieces};
use super::{Model, field};
use crate::graph::{Attribute, Node};
use crate::{Error, Value};

pub fn model(model: &Model) -> Result<Pieces, Error> {
    let mut pieces = Pieces::default();
    for part in &model.fields {
        match part.number {
            field::MODEL_GRAPH => pieces.nest(part.number, Writer::new(model).graph()?)?,
            _ => pieces.0.push(part.whole.clone()),
        }
    }
    let nodes = model.graph.order().map(|node| &model.graph.nodes[node]);
    let new = nodes.filter(|node| node.source.is_none());
    let domains: BTreeSet<_> =
        new.filter_map(|node| Some(node.opcode.rsplit_once('.')?.0)).collect();
    for domain in domains.into_iter().filter(|&domain| !model.domains.contains(domain)) {
        let import = OperatorSetIdProto { domain: domain.into(), version: 1, ..Default::default() };
        pieces.nest(field::MODEL_OPSET, import.write_to_bytes()?)?;
    }
    Ok(pieces)
}

struct Writer<'a> {
    model: &'a Model,
    used: HashSet<Value>,
    /// The names of the values that are in the file so far.
    defined: HashSet<String>,
    pieces: Pieces,
}

impl<'a> Writer<'a> {
    fn new(model: &'a Model) -> Self {
        let used = model.graph.used_values();
        Self { model, used, defined: HashSet::new(), pieces: Pieces::default() }
    }

    fn graph(mut self) -> Result<Pieces, Error> {
        let graph = &self.model.graph;
        let is_kept = |it: &Value| self.used.contains(it) || graph.inputs.contains(it);
        let parameters = graph.parameters().filter(is_kept);
        self.defined = parameters.map(|value| graph.output(value).name.clone()).collect();
        for index in graph.order() {
            self.node(index, &graph.nodes[index])?;
        }
        for (name, value) in &graph.outputs {
            self.alias(name, *value)?;
        }
        let outputs = graph.nodes.iter().flat_map(|node| &node.outputs);
        let gone: HashSet<_> =
            outputs.map(|it| &it.name).filter(|it| !self.defined.contains(*it)).collect();
        for (part, name) in &self.model.graph_fields {
            if !name.as_ref().is_some_and(|name| gone.contains(name)) {
                self.pieces.0.push(part.whole.clone());
            }
        }
        Ok(self.pieces)
    }

    fn node(&mut self, index: usize, node: &Node) -> Result<(), Error> {
        let (inputs, captured) = node.inputs.split_at(node.inputs.len() - node.captures.len());
        for (name, value) in node.captures.iter().zip(captured.iter().flatten()) {
            self.alias(name, *value)?;
        }
        let input: Vec<_> =
            inputs.iter().map(|it| it.map_or(String::new(), |it| self.name(it))).collect();
        let output: Vec<_> =
            (0..node.outputs.len()).map(|it| self.name(Value(index, it))).collect();
        self.defined.extend(output.iter().cloned());
        let message = match &node.source {
            Some(source) if !node.is_rewired => Pieces(vec![source.clone()]),
            Some(source) => {
                let inputs = NodeProto { input, ..Default::default() }.write_to_bytes()?;
                [inputs, wire::without(&wire::fields(source)?, field::NODE_INPUT)].concat().into()
            }
            None => {
                let (domain, op_type) = node.opcode.rsplit_once('.').unwrap_or(("", &node.opcode));
                let name = self.fresh(format!("{op_type}_{index}"));
                let attribute = node.attributes.iter().map(attribute).collect();
                let (domain, op_type) = (domain.into(), op_type.into());
                let rest = NodeProto { name, domain, op_type, ..Default::default() };
                NodeProto { input, output, attribute, ..rest }.write_to_bytes()?.into()
            }
        };
        self.pieces.nest(field::GRAPH_NODE, message)
    }

    /// Keeps a name that the graph's outputs or a subgraph need, where its value now has another.
    fn alias(&mut self, name: &str, value: Value) -> Result<(), Error> {
        if name.is_empty() || !self.defined.insert(name.into()) {
            return Ok(());
        }
        let (input, output) = (vec![self.name(value)], vec![name.into()]);
        let node = NodeProto { op_type: "Identity".into(), input, output, ..Default::default() };
        self.pieces.nest(field::GRAPH_NODE, node.write_to_bytes()?)
    }

    fn name(&self, value: Value) -> String {
        let (graph, Value(node, index)) = (&self.model.graph, value);
        // An empty name at the end would make the node one with fewer outputs.
        let is_last = index + 1 == graph.nodes[node].outputs.len();
        match graph.output(value).name.as_str() {
            "" if is_last || self.used.contains(&value) => {
                self.fresh(format!("fused_{node}_{index}"))
            }
            name => name.into(),
        }
    }

    fn fresh(&self, mut name: String) -> String {
        while self.model.names.contains(&name) {
            name.push('_');
        }
        name
    }
}

fn attribute((name, value): &(String, Attribute)) -> AttributeProto {
    let mut proto = AttributeProto { name: name.clone(), ..Default::default() };
    // As unknown fields, numbers are written even if they are zero.
    let kind = match value {
        Attribute::Int(value) => {
            proto.mut_unknown_fields().add_varint(field::ATTRIBUTE_INT, *value as u64);
            AttributeType::INT
        }
        Attribute::Float(value) => {
            proto.mut_unknown_fields().add_fixed32(field::ATTRIBUTE_FLOAT, value.to_bits());
            AttributeType::FLOAT
        }
        Attribute::Ints(values) => {
            proto.ints = values.clone();
            AttributeType::INTS
        }
        Attribute::String(text) => {
            proto.s = text.clone().into();
            AttributeType::STRING
        }
        Attribute::Tensor(tensor) => {
            proto.t = Some(tensor.to_proto()).into();
            AttributeType::TENSOR
        }
        Attribute::Other => AttributeType::UNDEFINED,
    };
    AttributeProto { type_: kind.into(), ..proto }
}
