//! Turns a file into a graph, and refuses one that is not well formed.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::PathBuf;

use bytes::Bytes;
use onnx_protobuf::attribute_proto::AttributeType;
use onnx_protobuf::{AttributeProto, GraphProto, ModelProto, NodeProto};
use onnx_protobuf::{TensorProto, ValueInfoProto};
use protobuf::Message;

use super::wire::{self, Field};
use super::{Model, field, survey};
use crate::graph::{Attribute, Node};
use crate::infer::Info;
use crate::tensor::Tensor;
use crate::{Error, Graph, Value};

pub fn model(file: Bytes, folder: PathBuf) -> Result<Model, Error> {
    // This goes first, since it also bounds the depth of all that is parsed below.
    let external = survey::external_files(&file)?;
    let fields = wire::fields(&file)?;
    let header = ModelProto::parse_from_bytes(&wire::without(&fields, field::MODEL_GRAPH))?;
    let graphs = fields.iter().filter(|it| it.number == field::MODEL_GRAPH);
    let [Field { payload: Some(graph), .. }] = graphs.collect::<Vec<_>>()[..] else {
        return Err(Error::Malformed("it must have one graph"));
    };
    let opset =
        header.opset_import.iter().filter(|it| is_standard(&it.domain)).map(|it| it.version);
    if header.opset_import.is_empty() && header.ir_version >= 3 {
        return Err(Error::Malformed("it imports no operator set"));
    }

    let (mut nodes, mut initializers, mut graph_fields, mut rest) =
        (vec![], vec![], vec![], vec![]);
    for part in wire::fields(graph)? {
        let name = match (part.number, &part.payload) {
            (field::GRAPH_NODE, Some(node)) => {
                nodes.push(node.clone());
                continue;
            }
            (field::GRAPH_INITIALIZER, Some(tensor)) => {
                let (name, tensor) = initializer(tensor)?;
                initializers.push((name.clone(), tensor));
                Some(name)
            }
            (number, payload) => {
                rest.extend_from_slice(&part.whole);
                let info = payload.as_ref().filter(|_| number == field::GRAPH_VALUE_INFO);
                info.map(|it| ValueInfoProto::parse_from_bytes(it)).transpose()?.map(|it| it.name)
            }
        };
        graph_fields.push((part, name));
    }
    let rest = GraphProto::parse_from_bytes(&rest)?;
    let declared = rest.value_info.iter().chain(&rest.output).map(|it| (&*it.name, it)).collect();
    let graph = Graph::new(opset.min().unwrap_or(1), !header.training_info.is_empty());
    let mut reader = Reader { graph, declared, values: HashMap::new(), names: HashSet::new() };
    reader.parameters(&rest, initializers, header.ir_version)?;
    nodes.into_iter().try_for_each(|node| reader.node(node))?;
    reader.outputs(&rest)?;

    let Reader { graph, mut names, values, declared } = reader;
    names.extend(values.into_keys().chain(declared.into_keys().map(String::from)));
    let domains = header.opset_import.into_iter().map(|it| it.domain).collect();
    Ok(Model { graph, fields, graph_fields, domains, names, external, folder })
}

fn is_standard(domain: &str) -> bool {
    matches!(domain, "" | "ai.onnx")
}

fn initializer(message: &Bytes) -> Result<(String, Tensor), Error> {
    let fields = wire::fields(message)?;
    let proto = TensorProto::parse_from_bytes(&wire::without(&fields, field::TENSOR_RAW_DATA))?;
    let raw_data = fields.into_iter().rfind(|it| it.number == field::TENSOR_RAW_DATA);
    let tensor = Tensor::read(&proto, raw_data.and_then(|it| it.payload).unwrap_or_default())?;
    Ok((proto.name, tensor))
}

struct Reader<'a> {
    graph: Graph,
    declared: HashMap<&'a str, &'a ValueInfoProto>,
    values: HashMap<String, Value>,
    names: HashSet<String>,
}

impl Reader<'_> {
    fn parameters(
        &mut self,
        graph: &GraphProto,
        initializers: Vec<(String, Tensor)>,
        ir_version: i64,
    ) -> Result<(), Error> {
        let mut inputs: HashMap<_, _> = graph.input.iter().map(|it| (&it.name, it)).collect();
        if inputs.len() < graph.input.len() {
            return Err(Error::Malformed("two inputs of its graph have one name"));
        }
        let mut parameters = Vec::new();
        for (name, tensor) in initializers {
            // From version 4 on, an initializer that is also an input is only a default.
            let info = match inputs.remove(&name).filter(|_| ir_version >= 4) {
                Some(input) => self.graph.symbols.declared(input),
                None => Info::constant(tensor),
            };
            parameters.push((name, info));
        }
        for sparse in &graph.sparse_initializer {
            inputs.remove(&sparse.values.name);
            parameters.push((sparse.values.name.clone(), Info::default()));
        }
        for input in graph.input.iter().filter(|it| inputs.contains_key(&it.name)) {
            let info = Info { is_input: true, ..self.graph.symbols.declared(input) };
            parameters.push((input.name.clone(), info));
        }
        parameters.into_iter().try_for_each(|(name, info)| {
            let value = self.graph.push_parameter(name.clone(), info);
            self.define(name, value)
        })?;
        self.graph.inputs = graph.input.iter().map(|it| self.values[&it.name]).collect();
        Ok(())
    }

    fn node(&mut self, message: Bytes) -> Result<(), Error> {
        let mut proto = NodeProto::parse_from_bytes(&message)?;
        if proto.op_type.is_empty() {
            return Err(Error::Malformed("a node has no operator"));
        }
        let user = || format!("the {:?} node {:?}", proto.op_type, proto.name);
        let input = |name: &String| (!name.is_empty()).then(|| self.find(name, user)).transpose();
        let mut inputs = proto.input.iter().map(input).collect::<Result<Vec<_>, _>>()?;
        let captures = self.captures(&proto);
        inputs.extend(captures.iter().map(|name| self.values.get(name).copied()));
        let opcode = match is_standard(&proto.domain) && !proto.op_type.contains('.') {
            true => proto.op_type,
            false => format!("{}.{}", proto.domain, proto.op_type),
        };
        let attributes = proto.attribute.into_iter().map(attribute).collect::<Result<_, _>>()?;
        while proto.output.pop_if(|name| name.is_empty()).is_some() {}
        let declared: Vec<_> =
            proto.output.iter().map(|it| self.declared.get(&**it).copied()).collect();
        let source = Some(message);
        let node = Node { opcode, inputs, captures, attributes, source, ..Node::default() };
        let node = self.graph.push(node, &declared);
        self.names.insert(proto.name);
        for (index, name) in proto.output.into_iter().enumerate().filter(|it| !it.1.is_empty()) {
            self.graph.nodes[node].outputs[index].name = name.clone();
            self.define(name, Value(node, index))?;
        }
        Ok(())
    }

    /// The outer values that a node's subgraphs name, at any depth.
    fn captures(&mut self, node: &NodeProto) -> Vec<String> {
        fn subgraphs(node: &NodeProto) -> impl Iterator<Item = &GraphProto> {
            node.attribute.iter().flat_map(|it| it.g.as_ref().into_iter().chain(&it.graphs))
        }
        let (mut pending, mut used) = (Vec::from_iter(subgraphs(node)), BTreeSet::new());
        while let Some(graph) = pending.pop() {
            used.extend(graph.output.iter().map(|it| &it.name));
            self.names.extend(graph.input.iter().map(|it| it.name.clone()));
            self.names.extend(graph.initializer.iter().map(|it| it.name.clone()));
            for node in &graph.node {
                used.extend(&node.input);
                self.names.extend(node.output.iter().cloned());
                pending.extend(subgraphs(node));
            }
        }
        used.into_iter().filter(|name| self.values.contains_key(*name)).cloned().collect()
    }

    fn outputs(&mut self, graph: &GraphProto) -> Result<(), Error> {
        let outputs =
            graph.output.iter().map(|it| self.find(&it.name, || "the graph's output".into()));
        let mut outputs = outputs.collect::<Result<Vec<_>, _>>()?;
        for note in &graph.quantization_annotation {
            let parameters = note.quant_parameter_tensor_names.iter().map(|it| &it.value);
            outputs
                .extend(parameters.chain([&note.tensor_name]).filter_map(|it| self.values.get(it)));
        }
        self.graph.set_outputs(outputs);
        Ok(())
    }

    fn find(&self, name: &str, user: impl Fn() -> String) -> Result<Value, Error> {
        let undefined = || Error::Undefined { user: user(), name: name.into() };
        self.values.get(name).copied().ok_or_else(undefined)
    }

    fn define(&mut self, name: String, value: Value) -> Result<(), Error> {
        self.values.insert(name.clone(), value).map_or(Ok(()), |_| Err(Error::Redefined(name)))
    }
}

fn attribute(proto: AttributeProto) -> Result<(String, Attribute), Error> {
    let value = match (proto.type_.enum_value(), proto.t.into_option()) {
        (Ok(AttributeType::INT), _) => Attribute::Int(proto.i),
        (Ok(AttributeType::FLOAT), _) => Attribute::Float(proto.f),
        (Ok(AttributeType::INTS), _) => Attribute::Ints(proto.ints),
        (Ok(AttributeType::STRING), _) => {
            String::from_utf8(proto.s).map_or(Attribute::Other, Attribute::String)
        }
        (Ok(AttributeType::TENSOR), Some(mut tensor)) => {
            let raw_data = std::mem::take(&mut tensor.raw_data).into();
            Attribute::Tensor(Tensor::read(&tensor, raw_data)?)
        }
        _ => Attribute::Other,
    };
    Ok((proto.name, value))
}
