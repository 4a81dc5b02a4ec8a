//! Visits every message of a file, without recursion, before any is parsed.

use std::collections::BTreeMap;

use bytes::Bytes;
use onnx_protobuf::TensorProto;
use protobuf::Message;

use super::{field, wire};
use crate::Error;

/// The limit of protobuf's own readers.
const MAX_DEPTH: usize = 100;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Model,
    Training,
    Function,
    Graph,
    Node,
    Attribute,
    Tensor,
    Sparse,
    ValueInfo,
    Type,
    TensorType,
    Shape,
    Sequence,
    Map,
    Annotation,
    /// One that holds no other.
    Flat,
}

/// The message that a field holds. The generated types have no reflection that could tell.
fn inner(kind: Kind, number: u32) -> Option<Kind> {
    use Kind::*;
    Some(match (kind, number) {
        (Model, 20) => Training,
        (Model, 25) => Function,
        (Model, 7) | (Training, 1 | 2) | (Attribute, 6 | 11) => Graph,
        (Graph, 1) | (Function, 7) => Node,
        (Node, 5) | (Function, 11) => Attribute,
        (Graph, 5) | (Attribute, 5 | 10) | (Sparse, 1 | 2) => Tensor,
        (Graph, 15) | (Attribute, 22 | 23) => Sparse,
        (Graph, 11..=13) | (Function, 12) => ValueInfo,
        (ValueInfo | Map, 2) | (Attribute, 14 | 15) | (Sequence, 1) => Type,
        (Type, 1 | 8) => TensorType,
        (Type, 4 | 9) => Sequence,
        (Type, 5) => Map,
        (TensorType, 2) => Shape,
        (Graph, 14) => Annotation,
        (Model, 8 | 14) | (Training, 3 | 4) | (Function, 9 | 14) | (Graph, 16) | (Node, 9) => Flat,
        (Tensor, 3 | 13 | 16) | (ValueInfo, 4) | (Shape, 1) | (Annotation, 2) => Flat,
        _ => return None,
    })
}

/// Checks the file's framing and depth, and gives each file of external weights with one of its tensors.
pub fn external_files(file: &Bytes) -> Result<BTreeMap<String, String>, Error> {
    let (mut pending, mut external) = (vec![(Kind::Model, file.clone(), 0)], Vec::new());
    while let Some((kind, message, depth)) = pending.pop() {
        if depth >= MAX_DEPTH {
            return Err(Error::TooDeep(MAX_DEPTH));
        }
        let fields = wire::fields(&message)?;
        if kind == Kind::Tensor && fields.iter().any(|it| it.number == field::TENSOR_EXTERNAL_DATA)
        {
            external.push(message);
        }
        let held = |it: wire::Field| Some((inner(kind, it.number)?, it.payload?, depth + 1));
        pending.extend(fields.into_iter().filter_map(held));
    }
    let mut files = BTreeMap::new();
    for tensor in external {
        let tensor = TensorProto::parse_from_bytes(&tensor)?;
        let locations = tensor.external_data.into_iter().filter(|it| it.key == "location");
        files.extend(locations.map(|it| (it.value, tensor.name.clone())));
    }
    Ok(files)
}
