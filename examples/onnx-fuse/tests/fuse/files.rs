//! What survives, and what is refused.

use std::fs;
use std::path::Path;
use std::process::Command;

use onnx_fuse::{Model, fuse};
use onnx_protobuf::attribute_proto::AttributeType;
use onnx_protobuf::tensor_proto::DataLocation;
use onnx_protobuf::*;

use crate::{fused_file, operators, text};

const LINEAR: &str = "x: f32[B,8]  w = w[8,4]  p = (MatMul x w)  y = (Add p w[4])";

fn fused_bytes(bytes: &[u8]) -> Vec<u8> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    fused_file(file.path())
}

fn fused(model: &ModelProto) -> ModelProto {
    ModelProto::parse_from_bytes(&fused_bytes(&model.write_to_bytes().unwrap())).unwrap()
}

fn graph(model: &mut ModelProto) -> &mut GraphProto {
    model.graph.as_mut().unwrap()
}

fn entry(key: &str, value: &str) -> StringStringEntryProto {
    StringStringEntryProto { key: key.into(), value: value.into(), ..Default::default() }
}

fn branch(inner: GraphProto) -> AttributeProto {
    let (type_, g) = (AttributeType::GRAPH.into(), Some(inner).into());
    AttributeProto { name: "then_branch".into(), type_, g, ..Default::default() }
}

/// What the command prints if it succeeds, or else its error.
fn command(input: &Path, output: &Path) -> Result<String, String> {
    let ran = Command::new(env!("CARGO_BIN_EXE_onnx-fuse")).args([input, output]).output().unwrap();
    match ran.status.code() {
        Some(0) => Ok(String::from_utf8(ran.stdout).unwrap()),
        Some(1) => Err(String::from_utf8(ran.stderr).unwrap()),
        _ => panic!("{ran:?}"),
    }
}

#[test]
fn a_model_with_nothing_to_fuse_is_copied_byte_for_byte() {
    let text = "x: f32[B,8]  idle: f32[1]  spare = w[3]  dead = (Sqrt (Add x x))
        out = (Größe (ReduceMean (Identity x) keepdims=0 axes=[0]) mode=fast)";
    let mut model = text::model(13, text);
    model.metadata_props.push(entry("licence", "MIT"));
    model.mut_unknown_fields().add_varint(900, 1);
    graph(&mut model).mut_unknown_fields().add_fixed32(901, 2);
    graph(&mut model).node[0].mut_unknown_fields().add_length_delimited(902, vec![0xff; 3]);
    graph(&mut model).node.push(NodeProto { op_type: "Print".into(), ..Default::default() });
    let bytes = model.write_to_bytes().unwrap();
    assert_eq!(fused_bytes(&bytes), bytes);
}

#[test]
fn a_fusion_keeps_names_and_drops_only_what_it_left_unused() {
    let text = "x: f32[B,8]  fused_7_0 = w[2]  e = (Add (Erf (Div x 1.4142135)) 1.0)
        y = (Mul (Mul x e) 0.5)  out = (Sqrt (Cast y to=1))";
    let mut model = text::model(13, text);
    graph(&mut model).value_info = ["e", "y"].map(|name| text::input(name, "f32[B,8]")).into();
    graph(&mut model).node.last_mut().unwrap().doc_string = "kept".into();
    let after = fused(&model);
    let [gelu, root] = &after.graph.node[..] else { panic!("{}", operators(&after)) };
    assert_eq!([&gelu.domain, &gelu.output[0]], ["com.microsoft", "y"]);
    assert_eq!([&root.input[0], &root.output[0], &root.doc_string], ["y", "out", "kept"]);
    assert_eq!(after.graph.value_info, model.graph.value_info[1..]);
    assert_eq!(after.graph.initializer, model.graph.initializer[..1]);
    assert_eq!((after.opset_import.len(), &*after.opset_import[1].domain), (2, "com.microsoft"));
    assert_eq!(fused(&after), after);
}

#[test]
fn two_outputs_that_fuse_to_one_node_keep_their_names() {
    let text = "x: f32[4,4]  out1 = (Add (MatMul x x) x)  out2 = (Add (MatMul x x) x)";
    assert_eq!(crate::fused("equal_outputs", 13, text), "Gemm Identity");
}

#[test]
fn a_subgraph_keeps_the_outer_values_that_it_names() {
    for (used, left) in [("p", "MatMul Add If"), ("y", "Gemm If")] {
        let mut middle = text::graph("out_middle = (If x)");
        middle.node[0].attribute.push(branch(text::graph(&format!("out_inner = (Relu {used})"))));
        let mut model = text::model(13, &format!("{LINEAR}  out = (If y)"));
        graph(&mut model).node[2].attribute.push(branch(middle));
        let after = fused(&model);
        assert_eq!(operators(&after), left);
        assert_eq!(after.graph.node.last(), model.graph.node.last());
        assert!(after.graph.node.iter().any(|node| node.output == [used]));
    }
}

#[test]
fn nothing_fires_on_what_cannot_be_known() {
    let gelu =
        "x: f32[B,8]  half = 0.5  out = (Mul (Mul x (Add (Erf (Div x 1.4142135)) 1.0)) half)";
    let changes: [fn(&mut ModelProto); 5] = [
        |model| graph(model).input.push(text::input("half", "f32[1]")),
        |model| graph(model).node[1].domain = "mine".into(),
        |model| graph(model).input[0] = text::input("x", "f64[B,8]"),
        |model| model.opset_import[0].version = 6,
        |model| model.training_info.push(TrainingInfoProto::new()),
    ];
    assert_eq!(operators(&fused(&text::model(13, gelu))), "Gelu");
    for change in changes {
        let mut model = text::model(13, gelu);
        change(&mut model);
        assert_eq!(fused(&model), model);
    }
    let unranked = text::model(13, &LINEAR.replace("[B,8]", ""));
    assert_eq!(fused(&unranked), unranked);
}

#[test]
fn external_weights_are_kept_beside_the_input_and_refused_elsewhere() {
    let mut model = text::model(13, LINEAR);
    let weights = &mut graph(&mut model).initializer[0];
    weights.float_data.clear();
    weights.data_location = DataLocation::EXTERNAL.into();
    weights.external_data.push(entry("location", "weights.bin"));
    let [here, there] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let [input, output, data] =
        ["in.onnx", "out.onnx", "weights.bin"].map(|it| here.path().join(it));
    fs::write(&input, model.write_to_bytes().unwrap()).unwrap();
    fs::write(&data, [0; 128]).unwrap();

    let report = command(&input, &output).unwrap();
    let words = report.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(
        words.starts_with("Rule Fired gemm 1 ") && words.ends_with("constants 2 1"),
        "{report}"
    );
    let after = ModelProto::parse_from_bytes(&fs::read(output).unwrap()).unwrap();
    assert_eq!(after.graph.initializer, model.graph.initializer);
    for output in [&there.path().join("out.onnx"), &data] {
        let error = command(&input, output).unwrap_err();
        assert!(error.contains(r#"tensor "w" is stored in "weights.bin""#), "{error}");
    }
    assert_eq!((fs::read_dir(&there).unwrap().count(), fs::read(data).unwrap()), (0, vec![0; 128]));
}

#[test]
fn a_bad_file_gets_its_cause_and_no_output() {
    let changed = |change: fn(&mut GraphProto)| {
        let mut model = text::model(13, LINEAR);
        change(graph(&mut model));
        model.write_to_bytes().unwrap()
    };
    let whole = changed(|_| ());
    let nested = (0..40).fold(GraphProto::new(), |inner, _| {
        let node = NodeProto { attribute: vec![branch(inner)], ..Default::default() };
        GraphProto { node: vec![node], ..Default::default() }
    });
    let nested = ModelProto { graph: Some(nested).into(), ..Default::default() };
    let cases = [
        (vec![], "must have one graph"),
        (b"<html>Not found</html>".to_vec(), "not an ONNX model"),
        (whole[..whole.len() / 2].to_vec(), "ends in the middle"),
        (vec![0x7b; 1_000_000], "wire type"),
        (nested.write_to_bytes().unwrap(), "nested more than 100 deep"),
        (changed(|graph| graph.node.reverse()), r#"uses "p", which nothing defines before it"#),
        (changed(|graph| graph.node[1].output[0] = "x".into()), r#""x" is defined twice"#),
        (changed(|graph| graph.initializer[0].dims[0] = 9), r#"tensor "w" does not fit"#),
        (changed(|graph| graph.output.push(text::input("z", "f32"))), r#"output uses "z""#),
    ];
    let folder = tempfile::tempdir().unwrap();
    let [input, output] = ["in.onnx", "out.onnx"].map(|it| folder.path().join(it));
    assert!(command(&input, &output).unwrap_err().contains("in.onnx"));
    for (bytes, cause) in cases {
        fs::write(&input, bytes).unwrap();
        let error = command(&input, &output).unwrap_err();
        assert!(error.contains(cause), "{error}");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }
}

#[test]
fn a_damaged_file_never_panics_and_what_is_written_opens() {
    let texts =
        [crate::attention::ATTENTION, crate::normalization::NORM, crate::normalization::EMBED];
    let (mut random, folder) = (fastrand::Rng::with_seed(1), tempfile::tempdir().unwrap());
    let (path, mut opened) = (folder.path().join("model.onnx"), 0);
    let extremes = [i64::MIN, -9, -1, 0, 1, 2, 3, 1 << 40, i64::MAX];
    for round in 0..450 {
        let mut model = text::model(17, texts[round % texts.len()]);
        let GraphProto { node, initializer, .. } = graph(&mut model);
        let attributes =
            node.iter_mut().flat_map(|it| &mut it.attribute).flat_map(|it| &mut it.ints);
        for number in initializer.iter_mut().flat_map(|it| &mut it.int64_data).chain(attributes) {
            if random.u8(..20) == 0 {
                *number = random.choice(extremes).unwrap();
            }
        }
        let [a, b] = [(); 2].map(|()| random.usize(..node.len()));
        match random.u8(..4) {
            0 => node[a].op_type = node[b].op_type.clone(),
            1 => node[a.max(b)].input = node[a.min(b)].input.clone(),
            _ => {}
        }
        let mut bytes = model.write_to_bytes().unwrap();
        for _ in 0..random.u8(..2) {
            let at = random.usize(..bytes.len());
            bytes[at] = random.u8(..);
        }
        fs::write(&path, bytes).unwrap();
        let Ok(mut model) = Model::open(&path) else { continue };
        fuse(&mut model.graph).unwrap();
        model.save(&path).unwrap();
        Model::open(&path).unwrap();
        opened += 1;
    }
    assert!(opened > 150, "{opened}");
}

#[test]
fn a_long_chain_and_a_wide_node_need_no_deep_stack() {
    let count = 10_000;
    let chain = (0..count).map(|at| format!("v{} = (Add (MatMul v{at} w) b) ", at + 1));
    let all: String = (1..=count).map(|at| format!(" v{at}")).collect();
    let text =
        format!("v0: f32[B,2] w = w[2,2] b = w[2] {} out = (Sum{all})", String::from_iter(chain));
    let small = std::thread::Builder::new().stack_size(512 << 10);
    let after = small.spawn(move || fused(&text::model(13, &text))).unwrap().join().unwrap();
    assert_eq!(operators(&after), "Gemm ".repeat(count) + "Sum");
}
