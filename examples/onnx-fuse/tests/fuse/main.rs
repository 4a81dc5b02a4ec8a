mod attention;
mod files;
mod gelu;
mod linear;
mod normalization;
mod text;

use std::fs;
use std::path::Path;

use onnx_fuse::{Fuse, Model, fuse};
use onnx_protobuf::{Message, ModelProto};

/// Fuses a model, and gives the operators that are left, besides constants.
///
/// The model stays in `onnx-cases`, where `compare/compare.py` runs it before and after.
fn fused(name: &str, opset: i64, text: &str) -> String {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("onnx-cases");
    let path = folder.join(name).with_extension("onnx");
    fs::create_dir_all(folder).unwrap();
    fs::write(&path, text::model(opset, text).write_to_bytes().unwrap()).unwrap();
    operators(&ModelProto::parse_from_bytes(&fused_file(&path)).unwrap())
}

fn fused_file(path: &Path) -> Vec<u8> {
    let (mut model, folder) = (Model::open(path).unwrap(), tempfile::tempdir().unwrap());
    fuse(&mut model.graph).unwrap();
    let output = folder.path().join("fused.onnx");
    model.save(&output).unwrap();
    fs::read(output).unwrap()
}

fn operators(model: &ModelProto) -> String {
    let all = model.graph.node.iter().map(|node| &*node.op_type);
    all.filter(|&it| it != "Constant").collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_unfused(name: &str, opset: i64, text: &str) {
    assert_eq!(fused(name, opset, text), operators(&text::model(opset, text)), "{name}");
}

/// `text` with one change, which must apply.
#[track_caller]
fn with(text: &str, old: &str, new: &str) -> String {
    assert!(text.contains(old), "no {old:?} in {text}");
    text.replace(old, new)
}

#[test]
fn the_rule_set_has_no_mistakes() {
    let findings = Fuse::rules().unwrap().check();
    assert!(findings.is_empty(), "{findings}");
}
