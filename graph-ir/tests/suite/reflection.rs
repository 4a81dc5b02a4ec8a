use std::rc::Rc;

use graph_ir::{Builder, Graph, GraphNode, NodeId, Type};
use match_runtime::reflect::{Literal, Need, Reflect, ReflectError, Schema};
use match_runtime::{FieldKind, matchable_node};

use crate::tensors::Layer;

struct Bare;

#[derive(Clone, PartialEq, Eq, Hash)]
struct Plain(u8);

#[matchable_node]
struct BareNode {
    payload: Bare,
}

#[matchable_node]
struct PlainNode {
    payload: Plain,
}

#[matchable_node]
struct LocalNode {
    count: Rc<u8>,
}

mod twin {
    #[match_runtime::matchable_node]
    pub struct PlainNode;
}

fn graph_of(node: impl GraphNode) -> Graph {
    let mut g = Builder::new();
    let id = g.push(node);
    g.finish([id]).unwrap()
}

#[test]
fn linked_classes_are_listed_with_their_fields() {
    let names: Vec<_> = Schema::all().iter().map(|schema| schema.class().name()).collect();
    assert!(names.is_sorted() && names.contains(&"Load") && names.contains(&"Scale"));
    assert_eq!([Schema::named("Add").len(), Schema::named("Ad").len()], [2, 0]);
    let kinds = Schema::named("Conv")[0].class().fields().iter().map(|field| field.kind());
    use FieldKind::*;
    assert!(kinds.eq([Data, InputList, InputList, Data, OptionalInput, Data, Region, Data]));
}

#[test]
fn a_node_is_built_from_its_fields() {
    let (schema, x) = (Schema::named("Scale")[0], NodeId::from_index(4));
    let mut draft = schema.draft();
    assert!(matches!(draft.set_items(0, vec![x, x]), Err(ReflectError::WrongValue { .. })));
    assert!(matches!(draft.set_items(0, vec![4]), Err(ReflectError::Unsupported { .. })));
    assert!(matches!(draft.set_items(2, vec![x]), Err(ReflectError::NoSuchField { .. })));
    draft.set_items(0, vec![x]).unwrap();
    draft.set_literal(1, &Literal::Int { negative: false, magnitude: 9 }).unwrap();
    let node: Box<dyn std::any::Any> = draft.finish().unwrap();
    assert_eq!(node.downcast_ref(), Some(&Layer::Scale(x, 9)));
    assert!(matches!(schema.draft().finish(), Err(ReflectError::Missing { field: "0", .. })));
}

#[test]
fn a_field_without_a_trait_fails_only_the_operation_that_needs_it() {
    let graph = graph_of(BareNode { payload: Bare });
    assert_eq!(graph.verify(), Ok(()));
    assert!(graph.to_string().contains("Bare(payload: ?)"));
    let errors = [
        (graph.try_clone().unwrap_err().to_string(), "derive `Clone`"),
        (graph.same_as(&graph).unwrap_err().to_string(), "derive `PartialEq`"),
        (graph.to_text(80).unwrap_err().to_string(), "derive `match_runtime::reflect::Data`"),
    ];
    for (message, fix) in errors {
        assert!(
            message.starts_with("field `payload` of `Bare`") && message.contains(fix),
            "{message}"
        );
    }
    let error = (&LocalNode { count: Rc::new(1) } as &dyn Reflect).try_clone().unwrap_err();
    assert!(matches!(
        error,
        ReflectError::Unsupported { field: "count", need: Need::SendSync, .. }
    ));
}

#[test]
fn the_standard_traits_serve_for_all_but_text() {
    let graph = graph_of(PlainNode { payload: Plain(1) });
    assert!(graph.try_clone().unwrap().same_as(&graph).unwrap());
    assert!(!graph_of(PlainNode { payload: Plain(2) }).same_as(&graph).unwrap());
    let mut g = Builder::new();
    assert_eq!(g.push(PlainNode { payload: Plain(1) }), g.push(PlainNode { payload: Plain(1) }));
    assert_ne!(g.push(BareNode { payload: Bare }), g.push(BareNode { payload: Bare }));
}

#[test]
fn a_name_that_two_classes_share_is_refused_in_favour_of_paths() {
    let text = graph_of(twin::PlainNode).to_text(80).unwrap();
    assert!(Graph::parse(&text).unwrap().get::<twin::PlainNode>(NodeId::from_index(0)).is_some());
    let error = Graph::parse("graph v1 { ^0: Plain() }").unwrap_err();
    assert!(
        error.message().ends_with("reflection::PlainNode`, `suite::reflection::twin::PlainNode`")
    );
}

#[test]
fn graphs_cross_threads() {
    let graph = graph_of(graph_ir::nodes::ConstNode::new(Type::I32, 1));
    let count = std::thread::scope(|scope| scope.spawn(|| graph.node_count()).join().unwrap());
    assert_eq!(count, std::thread::spawn(move || graph.node_count()).join().unwrap());
}
