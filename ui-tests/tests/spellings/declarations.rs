//! Unusual fields of nodes.

use match_runtime::{Node, matchable_node};
use ui_tests::Id;

#[matchable_node(inputs(n, N))]
#[allow(non_snake_case)]
struct GemmNode {
    n: Id,
    N: Id,
}

#[test]
fn fields_may_differ_in_case_alone() {
    let node = GemmNode { n: Id(1), N: Id(2) };
    assert_eq!([node.edge(0, 0), node.edge(1, 0)], [Some(Id(1)), Some(Id(2))]);
}

type Table = Vec<(i64, u8)>;

#[matchable_node(id = Id)]
#[derive(Clone)]
enum Op {
    Lookup(Table),
    Quote(Box<Self>, Id),
}

#[test]
fn self_and_an_alias_without_ids_are_data() {
    let lookup = Op::Lookup(vec![(1, 2)]);
    assert_eq!(lookup.edge(0, 0), None);
    assert_eq!(Op::Quote(Box::new(lookup), Id(3)).edge(0, 0), Some(Id(3)));
}
