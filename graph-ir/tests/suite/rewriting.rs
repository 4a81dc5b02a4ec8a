use std::collections::BTreeSet;

use graph_ir::nodes::*;
use graph_ir::{Builder, Graph, NodeId, Type};
use match_runtime::{Backend, Effect, Patch, RewriteError, match_backend, match_rule, match_rules};

use crate::editing::assert_consistent;
use crate::programs::{observe, program};
use crate::simplify::Simplify;

/// Each pair of nodes that write or read memory, and that a path of edges leads between.
fn ordered_effects(graph: &Graph) -> BTreeSet<(NodeId, NodeId)> {
    let is_memory =
        |id| graph.class(id).is_some_and(|class| ["Load", "Store", "Call"].contains(&class.name()));
    let mut pairs = BTreeSet::new();
    for last in graph.all_nodes().filter(|&id| is_memory(id)) {
        let (mut pending, mut seen) = (vec![last], BTreeSet::new());
        while let Some(node) = pending.pop() {
            pending.extend(graph.ordered_before(node).filter(|&first| seen.insert(first)));
        }
        pairs.extend(seen.into_iter().filter(|&id| is_memory(id)).map(|first| (first, last)));
    }
    pairs
}

#[test]
fn simplifying_keeps_results_memory_calls_and_traps() {
    let rules = Simplify::rules().unwrap();
    let mut idle: BTreeSet<_> = rules.iter().map(|rule| rule.pattern()).collect();
    let mut traps = 0;
    for seed in 0..600 {
        let mut graph = program(seed);
        let observe = |graph: &Graph| [0, 1, 2].map(|run| observe(graph, 3 * seed + run));
        let (before, ordered) = (observe(&graph), ordered_effects(&graph));
        let fired = rules.rewrite(&mut graph, &mut Simplify).unwrap();
        assert_eq!(observe(&graph), before, "seed {seed}\n{}\n{graph}", program(seed));
        assert_consistent(&graph);
        assert!(ordered.is_subset(&ordered_effects(&graph)), "seed {seed}");
        assert_eq!(graph.remove_dead_nodes(), 0, "seed {seed}");
        let again = rules.rewrite(&mut graph, &mut Simplify).unwrap();
        assert_eq!(again.never_fired().count(), rules.iter().count(), "seed {seed}");
        for (rule, _) in fired.counts().filter(|&(_, count)| count > 0) {
            idle.remove(rule.pattern());
        }
        traps += before.iter().filter(|outcome| outcome.0.is_err()).count();
    }
    assert_eq!(idle, BTreeSet::new());
    assert!((100..1200).contains(&traps), "{traps}");
}

#[test]
fn nothing_folds_across_the_border_of_a_region() {
    let mut g = Builder::new();
    let zero = g.constant(0);
    let body = g.region([Type::I32], |g, [x]| {
        let (two, three) = (g.constant(2), g.constant(3));
        let five = g.add(two, three);
        [g.add(five, x)]
    });
    let call = g.push(InvokeNode { args: vec![zero], body, results: vec![Type::I32] });
    let mut graph = g.finish([call]).unwrap();
    Simplify::rules().unwrap().rewrite(&mut graph, &mut Simplify).unwrap();
    assert_eq!(names(&graph), ["Const", "Invoke", "Const", "Add"]);
}

#[test]
fn an_old_value_that_replaces_a_node_keeps_its_place_in_the_order() {
    let mut g = Builder::new();
    let (p, zero) = (g.parameter(Type::I32), g.constant(0));
    let (value, first) = (g.load(Type::I32, p), g.load(Type::I32, p));
    let sum = g.add(value, zero);
    let (second, user) = (g.load(Type::I32, p), g.store(p, sum));
    g.order(first, sum);
    g.order(sum, second);
    g.set_label(sum, "sum");
    let mut graph = g.finish([]).unwrap();
    Simplify::rules().unwrap().rewrite(&mut graph, &mut Simplify).unwrap();
    assert!(graph.orderings().eq([(value, second), (first, second), (first, user)]));
    assert_eq!(graph.label(value), Some("sum"));
}

#[test]
fn an_inherited_edge_never_points_backwards() {
    let mut g = Builder::new();
    let (p, zero, three) = (g.parameter(Type::I32), g.constant(0), g.constant(3));
    let shared = g.add(p, three);
    let first = g.add(shared, zero);
    let second = g.store(p, first);
    g.order(first, second);
    // By the time that this covers `shared`, that has inherited the edge to `second`.
    let later = g.add(shared, three);
    let mut graph = g.finish([later]).unwrap();
    Simplify::rules().unwrap().rewrite(&mut graph, &mut Simplify).unwrap();
    assert_eq!(graph.verify(), Ok(()));
    assert!(graph.orderings().eq([(shared, second)]));
}

fn names(graph: &Graph) -> Vec<&'static str> {
    graph.all_nodes().map(|id| graph.class(id).unwrap().name()).collect()
}

/// Rules that replace more than a value, and, where `is_faulty`, get it wrong.
struct Restructure {
    is_faulty: bool,
}

#[match_backend]
impl Backend for Restructure {
    type Ir = Graph;
    type Value = NodeId;
}

#[match_rules]
impl Restructure {
    #[match_rule("(If (Cmp{cond: Cond::Eq} cond Const{value: 0}) ..)")]
    fn swap_arms(&mut self, root: &IfNode, cond: NodeId, patch: &mut Patch<Graph>) -> Vec<NodeId> {
        let results = if self.is_faulty { vec![Type::F32; 2] } else { root.results.clone() };
        let (then_region, else_region, args) =
            (root.else_region, root.then_region, root.args.clone());
        let node = patch.add(IfNode { cond, args, then_region, else_region, results });
        (0..root.results.len()).map(|index| node.result(index)).collect()
    }

    #[match_rule("(Bitcast Load=load)")]
    fn reload(
        &mut self,
        load: &LoadNode,
        graph: &Graph,
        root_id: NodeId,
        patch: &mut Patch<Graph>,
    ) -> NodeId {
        if self.is_faulty {
            patch.add(TrapNode { code: TrapCode::Unreachable });
        }
        patch.add(LoadNode { ty: graph.type_of(root_id).unwrap(), ..*load })
    }
}

const SWAPPED_ARMS: &str = "graph v1 { ^0(%x: i32, %y: i32):
    %zero = Const(ty: i32, value: 0)
    %is_zero = Cmp(%x, %zero, ty: i32, cond: Eq)
    %a, %b = If(%is_zero, [%y], results: [i32, i32])
      then_region { ^1(%p: i32): %q = Clz(%p, ty: i32) yield [%p, %q] }
      else_region { ^2(%r: i32): yield [%r, %r] }
    yield [%b, %a] }";

const VOLATILE: &str = "graph v1 { ^0(%p: i32):
    %bits = Load(%p, ty: i32, width: W32, signed: false, offset: 0) writes
    %float = Bitcast(%bits, ty: f32)
    yield [%float] }";

fn restructure(text: &str, is_faulty: bool) -> (Graph, Option<RewriteError<NodeId>>) {
    let mut graph = Graph::parse(text).unwrap();
    let outcome = Restructure::rules().unwrap().rewrite(&mut graph, &mut Restructure { is_faulty });
    assert_eq!(graph.verify(), Ok(()));
    assert_consistent(&graph);
    (graph, outcome.err())
}

#[test]
fn a_replacement_takes_over_regions() {
    let expected = "graph v1 { ^0(%x: i32, %y: i32):
        %a, %b = If(%x, [%y], results: [i32, i32])
          then_region { ^2(%r: i32): yield [%r, %r] }
          else_region { ^1(%p: i32): %q = Clz(%p, ty: i32) yield [%p, %q] }
        yield [%b, %a] }";
    let (graph, error) = restructure(SWAPPED_ARMS, false);
    assert!(
        error.is_none() && graph.same_as(&expected.parse().unwrap()).unwrap(),
        "{error:?} {graph}"
    );
}

#[test]
fn what_replaces_a_volatile_load_is_volatile() {
    let (graph, _) = restructure(VOLATILE, false);
    assert_eq!(names(&graph), ["Load"]);
    assert_eq!(graph.effect(graph.results().next().unwrap()), Effect::Writes);
}

#[test]
fn a_refused_replacement_leaves_the_graph_as_it_was() {
    for (text, cause) in [(SWAPPED_ARMS, "the replacement is an f32"), (VOLATILE, "terminator")] {
        let (graph, error) = restructure(text, true);
        let message = error.unwrap().to_string();
        assert!(message.contains(cause), "{message}");
        assert_eq!(graph.to_string(), Graph::parse(text).unwrap().to_string());
    }
}
