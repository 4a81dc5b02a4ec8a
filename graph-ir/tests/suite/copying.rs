use graph_ir::nodes::*;
use graph_ir::{Builder, Graph, GraphError, Type};

use crate::editing::assert_consistent;
use crate::programs::{observe, program};
use crate::text::SAMPLE;

#[test]
fn a_copy_is_equal_and_runs_the_same() {
    for seed in 0..100 {
        let mut graph = program(seed);
        graph.remove_dead_nodes();
        let copy = graph.try_clone().unwrap();
        assert_consistent(&copy);
        assert!(copy.same_as(&graph).unwrap() && !copy.same_as(&program(seed + 1000)).unwrap());
        assert_eq!(observe(&copy, seed), observe(&graph, seed), "seed {seed}");
    }
}

#[test]
fn an_imported_graph_runs_as_a_region() {
    for seed in 0..50 {
        let (inner, mut outer) = (program(seed), Graph::new());
        let types = vec![Type::I32, Type::I64, Type::F64];
        let args =
            types.iter().map(|&ty| outer.add_parameter(outer.entry(), ty).unwrap()).collect();
        let body = outer.import_region(&inner, inner.root()).unwrap();
        let call = outer.append(outer.entry(), InvokeNode { args, body, results: types }).unwrap();
        outer.set_results(outer.root(), &Vec::from_iter(outer.results_of(call))).unwrap();
        assert!(outer.same_region(body, &inner, inner.root()).unwrap());
        assert_eq!(observe(&outer, seed), observe(&inner, seed), "seed {seed}");
    }
}

#[test]
fn a_copied_node_shares_its_inputs_but_not_its_regions() {
    let mut graph = Graph::parse(SAMPLE).unwrap();
    let original = graph.all_nodes().find(|&id| graph.get::<WhileNode>(id).is_some()).unwrap();
    let copy = graph.copy_node(original, original).unwrap();
    assert!(
        graph.same_node(original, copy).unwrap() && graph.inputs(copy).eq(graph.inputs(original))
    );
    assert_eq!(graph.verify(), Ok(()));

    let [old_body, new_body] = [original, copy].map(|id| graph.get::<WhileNode>(id).unwrap().body);
    let state = graph.region_parameters(new_body).to_vec();
    graph.set_results(new_body, &state).unwrap();
    assert!(!graph.same_node(original, copy).unwrap());
    graph.remove(copy).unwrap();
    assert!(graph.same_as(&Graph::parse(SAMPLE).unwrap()).unwrap());
    assert_eq!(graph.copy_region(new_body), Err(GraphError::UnknownRegion(new_body)));
    let spare = graph.copy_region(old_body).unwrap();
    assert!(graph.owner(spare).is_none() && graph.same_region(spare, &graph, old_body).unwrap());
}

#[test]
fn comparison_sees_every_difference_but_names() {
    let sample = Graph::parse(SAMPLE).unwrap();
    let is_same = |from, to| {
        assert!(SAMPLE.contains(from), "{from}");
        Graph::parse(&SAMPLE.replace(from, to)).unwrap().same_as(&sample).unwrap()
    };
    assert!(is_same("%12", "%one") && is_same("\"count\"", "") && is_same("sample", "other"));
    let changes = [
        ("Sub(%10, %12", "Sub(%12, %10"),
        ("Sub(", "Mul("),
        ("0xffc00123", "0xffc00124"),
        (" writes", ""),
        (" after [%14]", " after [%6]"),
        ("then_block: ^4", "then_block: ^5"),
        ("[^1, ^1]", "[^1]"),
        ("[], [], then", "[%4], [], then"),
        ("%1: i64", "%1: i32"),
        ("yield [%8]", "yield [%9]"),
        ("^4:", "^4: Zeros()"),
    ];
    for (from, to) in changes {
        assert!(!is_same(from, to), "{to}");
    }
}

#[test]
fn a_region_that_is_not_closed_is_not_copied() {
    let mut g = Builder::new();
    let outside = g.constant(1);
    let region = g.region([], |g, []| [g.add(outside, outside)]);
    let mut graph = g.finish([]).unwrap();
    assert_eq!(graph.copy_region(region), Err(GraphError::NotClosed(region, outside)));
}
