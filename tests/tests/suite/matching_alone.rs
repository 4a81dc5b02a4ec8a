//! Asking what matches at a node, without lowering.

use match_runtime::{Backend, Match, match_backend, match_rule, match_rules};
use match_tests::toy::*;

use crate::support::{graph, multiply_add, plus};

/// Its methods must never run.
struct Linter {
    allows_zero: bool,
}

#[match_backend]
impl Backend for Linter {
    type Ir = Graph;
    type Value = u8;
}

#[match_rules]
impl Linter {
    #[match_rule("(Add x y)")]
    #[match_rule("(Add (Mul=product a b) c)")]
    #[match_rule("(Add x Const{value: 0})", when = !self.allows_zero)]
    #[match_rule("(Call f arguments..)")]
    fn finding(&mut self) {
        unreachable!("matching alone calls no method");
    }
}

const STRICT: Linter = Linter { allows_zero: false };

fn best<'g>(graph: &'g Graph, linter: &Linter, place: usize) -> Option<Match<'g, Graph>> {
    Linter::rules().unwrap().best_match(graph, linter, Id::at(place))
}

#[test]
fn the_best_match_has_its_rule_nodes_and_captures() {
    let graph = multiply_add();
    let found = best(&graph, &STRICT, 4).unwrap();
    assert_eq!(found.rule().pattern(), "(Add (Mul=product a b) c)");
    assert_eq!(found.nodes(), [4, 3].map(Id::at));
    let captures = ["root", "product", "a", "b", "c", "d"].map(|name| found.capture(name));
    assert_eq!(
        captures.map(|id| Some(id?.place)),
        [Some(4), Some(3), Some(0), Some(1), Some(2), None]
    );
}

#[test]
fn all_matches_lists_every_variant_with_the_best_first() {
    let graph = multiply_add();
    let all = Linter::rules().unwrap().all_matches(&graph, &STRICT, graph.last());
    let places =
        |found: &Match<'_, Graph>| Vec::from_iter(found.captures().iter().map(|c| c.1.place));
    let expected = [&[3, 0, 1, 2][..], &[3, 1, 0, 2], &[3, 2], &[2, 3]];
    assert_eq!(Vec::from_iter(all.iter().map(places)), expected);
}

#[test]
fn guards_and_field_patterns_apply() {
    let pattern = |value, allows_zero| {
        best(&plus(value), &Linter { allows_zero }, 2).unwrap().rule().pattern()
    };
    assert_eq!(pattern(0, false), "(Add x Const{value: 0})");
    assert_eq!([pattern(0, true), pattern(1, false)], ["(Add x y)"; 2]);
}

#[test]
fn other_users_do_not_matter() {
    let mut graph = multiply_add();
    graph.outputs.push(Id::at(3));
    assert_eq!(best(&graph, &STRICT, 4).unwrap().nodes().len(), 2);
}

#[test]
fn a_list_is_captured_element_by_element() {
    let graph = graph(|g, [f, x]| g.call(f, vec![x, f]));
    let expected = [("f", 0), ("arguments", 1), ("arguments", 0)].map(|(n, at)| (n, Id::at(at)));
    assert_eq!(best(&graph, &STRICT, 2).unwrap().captures(), expected);
}

#[test]
fn nothing_matches_at_a_parameter_an_unknown_id_or_a_node_without_rules() {
    let graph = multiply_add();
    for place in [0, 3, 99] {
        assert!(best(&graph, &STRICT, place).is_none());
        assert!(Linter::rules().unwrap().all_matches(&graph, &STRICT, Id::at(place)).is_empty());
    }
}
