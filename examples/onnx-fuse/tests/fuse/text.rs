//! Builds models from text.
//!
//! `x: f32[B,S,8]` is an input, and `y = (Add x 1.0)` a value, which is an output if its name starts
//! with `out`. `a,b = (Split x)` names several.
//! An operand is a name, a node, a number (`1.0`, `1.0h` for half precision, `1`), a list
//! of integers, or new random weights (`w[8,8]`, `h[8]`). An attribute is `axis=1` or `perm=[1,0]`.

use half::f16;
use onnx_protobuf::attribute_proto::AttributeType;
use onnx_protobuf::tensor_proto::DataType::{self, *};
use onnx_protobuf::tensor_shape_proto::Dimension;
use onnx_protobuf::*;

pub fn model(opset: i64, text: &str) -> ModelProto {
    let import = OperatorSetIdProto { version: opset, ..Default::default() };
    let graph = Some(graph(text)).into();
    ModelProto { ir_version: 8, opset_import: vec![import], graph, ..Default::default() }
}

pub fn graph(text: &str) -> GraphProto {
    let text = text.replace('(', " ( ").replace(')', " ) ");
    let mut graph = GraphProto { name: "test".into(), ..Default::default() };
    let words = &mut text.split_whitespace();
    while let Some(name) = words.next() {
        let next = words.next().unwrap();
        if let Some(name) = name.strip_suffix(':') {
            graph.input.push(input(name, next));
            continue;
        }
        assert_eq!(next, "=");
        operand(&mut graph, words.next().unwrap(), words, Some(name));
        if name.starts_with("out") {
            graph.output.push(ValueInfoProto { name: name.into(), ..Default::default() });
        }
    }
    graph
}

pub fn input(name: &str, ty: &str) -> ValueInfoProto {
    let mut input = ValueInfoProto { name: name.into(), ..Default::default() };
    let tensor = input.type_.mut_or_insert_default().mut_tensor_type();
    let types = [("f32", FLOAT), ("f16", FLOAT16), ("f64", DOUBLE), ("i64", INT64), ("i32", INT32)];
    tensor.elem_type = types.iter().find(|it| ty.starts_with(it.0)).unwrap().1 as i32;
    for size in ty[3..].split(['[', ',', ']']).filter(|it| !it.is_empty()) {
        let mut dim = Dimension::new();
        match size.parse() {
            Ok(size) => dim.set_dim_value(size),
            Err(_) => dim.set_dim_param(size.into()),
        }
        tensor.shape.mut_or_insert_default().dim.push(dim);
    }
    input
}

fn operand<'a>(
    graph: &mut GraphProto,
    word: &str,
    words: &mut impl Iterator<Item = &'a str>,
    name: Option<&str>,
) -> String {
    if word == "(" {
        let mut node = NodeProto { op_type: words.next().unwrap().into(), ..Default::default() };
        while let Some(word) = words.next().filter(|&word| word != ")") {
            match word.split_once('=') {
                Some((key, value)) => node.attribute.push(attribute(key, value)),
                None => node.input.push(operand(graph, word, words, None)),
            }
        }
        let name = name.map_or(format!("n{}", graph.node.len()), String::from);
        graph.node.push(NodeProto { output: name.split(',').map(String::from).collect(), ..node });
        return name;
    }
    let Some(tensor) = tensor(word, graph.initializer.len() as u64) else { return word.into() };
    let name = name.map_or(format!("k{}", graph.initializer.len()), String::from);
    graph.initializer.push(TensorProto { name: name.clone(), ..tensor });
    name
}

fn list(word: &str) -> Option<Vec<i64>> {
    word.strip_prefix('[')?.strip_suffix(']')?.split(',').map(|it| it.parse().ok()).collect()
}

fn tensor(word: &str, seed: u64) -> Option<TensorProto> {
    let typed = |element: DataType, dims| TensorProto {
        data_type: element as i32,
        dims,
        ..Default::default()
    };
    let floats = |is_half: bool, dims, values: Vec<f32>| match is_half {
        true => {
            let int32_data = values.iter().map(|&it| f16::from_f32(it).to_bits().into()).collect();
            TensorProto { int32_data, ..typed(FLOAT16, dims) }
        }
        false => TensorProto { float_data: values, ..typed(FLOAT, dims) },
    };
    if let Some(int64_data) = list(word) {
        let dims = vec![int64_data.len() as i64];
        Some(TensorProto { int64_data, ..typed(INT64, dims) })
    } else if let Some(dims) = word.strip_prefix(['w', 'h']).and_then(list) {
        let mut random = fastrand::Rng::with_seed(seed);
        let values = (0..dims.iter().product()).map(|_: i64| random.f32() - 0.5).collect();
        Some(floats(word.starts_with('h'), dims, values))
    } else if let Ok(value) = word.parse() {
        Some(TensorProto { int64_data: vec![value], ..typed(INT64, vec![]) })
    } else {
        Some(floats(word.ends_with('h'), vec![], vec![word.trim_end_matches('h').parse().ok()?]))
    }
}

fn attribute(name: &str, value: &str) -> AttributeProto {
    let mut proto = AttributeProto { name: name.into(), ..Default::default() };
    let kind = if let Some(values) = list(value) {
        proto.ints = values;
        AttributeType::INTS
    } else if let Ok(value) = value.parse::<i64>() {
        // The generated type would leave out a zero.
        proto.mut_unknown_fields().add_varint(3, value as u64);
        AttributeType::INT
    } else if let Ok(value) = value.parse() {
        proto.f = value;
        AttributeType::FLOAT
    } else {
        proto.s = value.into();
        AttributeType::STRING
    };
    AttributeProto { type_: kind.into(), ..proto }
}
