//! A graph as ONNX holds it: nodes with a string opcode, inputs and attributes.

use std::collections::{BTreeMap, HashSet};
use std::iter::successors;
use std::ops::Index;

use bytes::Bytes;
use onnx_protobuf::ValueInfoProto;

use crate::infer::{self, Info, Symbols};
use crate::tensor::Tensor;

/// A node's number, and which of its outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value(pub(crate) usize, pub(crate) usize);

#[derive(Clone, Debug, PartialEq)]
pub enum Attribute {
    Int(i64),
    Float(f32),
    Ints(Vec<i64>),
    String(String),
    Tensor(Tensor),
    /// One that no rule reads.
    Other,
}

#[derive(Default)]
pub struct Node {
    /// Outside the standard domain, the domain and a dot come first.
    pub opcode: String,
    /// Its own inputs, and then one for each of `captures`.
    pub inputs: Vec<Option<Value>>,
    /// The names by which its subgraphs use outer values.
    pub captures: Vec<String>,
    pub attributes: Vec<(String, Attribute)>,
    pub outputs: Vec<Output>,
    /// The message that it was read from.
    pub source: Option<Bytes>,
    /// Whether an input has another name than in `source`.
    pub is_rewired: bool,
    pub is_removed: bool,
    /// The node before it in program order.
    pub previous: Option<usize>,
}

#[derive(Clone, Default)]
pub struct Output {
    /// Empty until a new value replaces an old one.
    pub name: String,
    pub info: Info,
}

/// The main graph of a model. Indexing it by a value gives what is known of that value.
#[derive(Default)]
pub struct Graph {
    /// The inputs and initializers come first, each as a node that is no operation.
    pub(crate) nodes: Vec<Node>,
    parameters: usize,
    last: Option<usize>,
    pub(crate) inputs: HashSet<Value>,
    /// The values that must stay, and the names that they must have.
    pub(crate) outputs: Vec<(String, Value)>,
    /// The version of the standard operator set.
    pub(crate) opset: i64,
    /// Whether a training step may read any value, and change any initializer.
    pub(crate) is_trained: bool,
    pub(crate) symbols: Symbols,
}

impl Graph {
    /// How many nodes have each opcode, besides constants.
    pub fn operation_counts(&self) -> BTreeMap<String, u64> {
        let mut counts = BTreeMap::new();
        let opcodes = self.order().map(|node| &self.nodes[node].opcode);
        for opcode in opcodes.filter(|&opcode| opcode != "Constant") {
            *counts.entry(opcode.clone()).or_default() += 1;
        }
        counts
    }

    pub(crate) fn new(opset: i64, is_trained: bool) -> Self {
        Self { opset, is_trained, ..Self::default() }
    }

    pub(crate) fn output(&self, Value(node, index): Value) -> &Output {
        &self.nodes[node].outputs[index]
    }

    pub(crate) fn opcode(&self, value: Value) -> &str {
        &self.nodes[value.0].opcode
    }

    pub(crate) fn parameters(&self) -> impl Iterator<Item = Value> + use<> {
        (0..self.parameters).map(|node| Value(node, 0))
    }

    pub(crate) fn operation(&self, node: usize) -> Option<&Node> {
        self.nodes.get(node).filter(|_| node >= self.parameters)
    }

    pub(crate) fn order(&self) -> impl Iterator<Item = usize> {
        let backwards: Vec<_> = successors(self.last, |&node| self.nodes[node].previous).collect();
        backwards.into_iter().rev().filter(|&node| !self.nodes[node].is_removed)
    }

    pub(crate) fn used_values(&self) -> HashSet<Value> {
        let inputs =
            self.order().flat_map(|node| self.nodes[node].inputs.iter().flatten().copied());
        inputs.chain(self.outputs.iter().map(|&(_, value)| value)).collect()
    }

    pub(crate) fn push_parameter(&mut self, name: String, info: Info) -> Value {
        let value = Value(self.parameters, 0);
        let outputs = vec![Output { name, info: info.or_own_mask(value) }];
        self.nodes.push(Node { outputs, ..Node::default() });
        self.parameters += 1;
        value
    }

    /// Appends a node that has an output for each of `declared`.
    pub(crate) fn push(&mut self, node: Node, declared: &[Option<&ValueInfoProto>]) -> usize {
        let index = self.add(Node { previous: self.last, ..node }, declared);
        *self.last.insert(index)
    }

    pub(crate) fn insert_before(&mut self, node: Node, outputs: usize, next: usize) {
        let previous = self.nodes[next].previous;
        self.nodes[next].previous = Some(self.add(Node { previous, ..node }, &vec![None; outputs]));
    }

    fn add(&mut self, mut node: Node, declared: &[Option<&ValueInfoProto>]) -> usize {
        let info = |Value(node, index)| &self.nodes[node].outputs[index].info;
        let inputs: Vec<_> = node.inputs.iter().map(|input| input.map(info)).collect();
        let infos = infer::outputs(&node, &inputs, declared, &mut self.symbols);
        let index = self.nodes.len();
        let infos =
            infos.into_iter().enumerate().map(|(at, info)| info.or_own_mask(Value(index, at)));
        node.outputs = infos.map(|info| Output { name: String::new(), info }).collect();
        self.nodes.push(node);
        index
    }

    /// What the model leaves unused counts as an output too, since only fusing may remove a node.
    pub(crate) fn set_outputs(&mut self, mut outputs: Vec<Value>) {
        let used: HashSet<_> = self.used_values().iter().chain(&outputs).map(|it| it.0).collect();
        for (index, node) in self.nodes.iter().enumerate().filter(|it| !used.contains(&it.0)) {
            outputs.extend(node.outputs.len().checked_sub(1).map(|last| Value(index, last)));
        }
        self.outputs = outputs.into_iter().map(|it| (self.output(it).name.clone(), it)).collect();
    }

    /// A new value takes over the name of the one that it replaces, and what is known of it.
    pub(crate) fn inherit(&mut self, old: Value, new: Value) {
        if self.output(new).name.is_empty() {
            self.nodes[new.0].outputs[new.1] = self.output(old).clone();
        }
    }

    pub(crate) fn set_input(&mut self, node: usize, index: usize, value: Value) {
        if let Some(old) = self.nodes[node].inputs[index].replace(value) {
            self.nodes[node].is_rewired |= self.output(old).name != self.output(value).name;
        }
    }
}

impl Index<Value> for Graph {
    type Output = Info;

    fn index(&self, value: Value) -> &Info {
        &self.output(value).info
    }
}
