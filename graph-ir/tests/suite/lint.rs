use std::collections::BTreeSet;

use fastrand::Rng;
use graph_ir::nodes::InvokeNode;
use graph_ir::{Builder, Graph, NodeId, Type};
use match_runtime::Access::{self, *};

use crate::tensors::*;

fn parse(body: &str) -> Graph {
    let graph =
        Graph::parse(&format!("graph v1 {{ ^0(%0: opaque, %1: opaque, %2: i32): {body} }}"));
    let graph = graph.unwrap_or_else(|error| panic!("{error}"));
    assert_eq!(graph.verify(), Ok(()));
    graph
}

fn cures(body: &str) -> Vec<(usize, usize)> {
    parse(body).conflicts().iter().map(|c| (c.cure().0.index(), c.cure().1.index())).collect()
}

#[test]
fn a_conflict_names_the_value_the_inputs_and_the_cure() {
    let mut graph =
        parse("%3 = View(%0)  %4 = Read([%1, %3])  %5 = Shape(%0)  %6 = Update(%0, [])");
    let [conflict] = graph.conflicts()[..] else { panic!("{:?}", graph.conflicts()) };
    let expected = "%0 is read by %4 (input `items[1]`) and overwritten by %6 (input `target`), \
        in no fixed order: add an ordering edge from %4 to %6";
    assert_eq!(conflict.to_string(), expected);
    graph.order(conflict.cure().0, conflict.cure().1).unwrap();
    assert_eq!(graph.conflicts(), []);
}

#[test]
fn written_wins_over_read_in_either_order_through_any_nesting() {
    let write = "Invoke([%a], results: []) body { ^2(%c: opaque): %v = View(%c) Update(%v, []) }";
    let arms = [
        format!("^1(%a: opaque, %b: opaque): {write} Shape(%b)"),
        "^3(%d: opaque, %e: opaque): Read([%d])".to_owned(),
    ];
    for (then_arm, else_arm) in [(&arms[0], &arms[1]), (&arms[1], &arms[0])] {
        let graph = parse(&format!(
            "If(%2, [%0, %1], results: []) then_region {{ {then_arm} }} else_region {{ {else_arm} }}
             Read([%0, %1])"
        ));
        let owner = graph.all_nodes().next().unwrap();
        assert_eq!(graph.accesses(owner).unwrap(), [ReadOnly, InPlace, Ignorable]);
        let [conflict] = graph.conflicts()[..] else { panic!() };
        assert_eq!(
            (conflict.value.index(), conflict.first.node, conflict.first.position),
            (0, owner, 1)
        );
    }
}

#[test]
fn aliases_follow_arguments_and_results() {
    let twice = "%7 = Invoke([%0, %0], results: []) body { ^1(%3: opaque, %4: opaque):
        %5 = Read([%3])  %6 = Update(%4, []) }";
    assert_eq!(cures(twice), [(5, 6)]);
    assert_eq!(cures(&twice.replace("[%0, %0]", "[%0, %1]")), []);
    let yielded = "%4 = Invoke([%0], results: [opaque]) body { ^1(%3: opaque): yield [%3] }
        %5 = Update(%4, [])  %6 = Read([%0])";
    assert_eq!(cures(yielded), [(5, 6)]);
    let jumped = "%3 = Read([%0])  %4 = Jump([%0], target: ^1)
        ^1(%5: opaque): %6 = Update(%5, [])  %7 = Read([%0])  yield [%7]";
    assert_eq!(cures(jumped), [(6, 7)]);
    let swapped_in_a_loop = "%3 = Read([%1])
        %11, %12, %13 = While([%0, %1, %2], results: [opaque, opaque, i32])
        condition { ^1(%4: opaque, %5: opaque, %6: i32): yield [%6] }
        body { ^2(%7: opaque, %8: opaque, %9: i32): %10 = Update(%7, [])  yield [%8, %10, %9] }";
    assert_eq!(cures(swapped_in_a_loop), [(3, 11)]);
}

/// A random graph, with a model of it that is kept while it is built.
#[derive(Default)]
struct Model {
    g: Builder,
    /// Each value with the number of its buffer.
    values: Vec<(NodeId, usize)>,
    /// Each node with everything that a path leads to it from.
    ancestors: Vec<(NodeId, BTreeSet<NodeId>)>,
    touches: Vec<(NodeId, usize, Access)>,
}

impl Model {
    fn random(seed: u64, size: usize) -> Self {
        let (mut rng, mut model) = (Rng::with_seed(seed), Self::default());
        model.values = (0..3).map(|buffer| (model.g.parameter(Type::Opaque), buffer)).collect();
        (0..size).for_each(|_| model.grow(&mut rng));
        model
    }

    fn grow(&mut self, rng: &mut Rng) {
        let [(x, buffer), (y, other)] = [(); 2].map(|()| *rng.choice(&self.values).unwrap());
        let (g, fresh) = (&mut self.g, self.values.len());
        let (node, result, accesses) = match rng.u8(..6) {
            0 | 1 => (g.push_distinct(ReadNode { items: vec![x, y] }), fresh, [ReadOnly, ReadOnly]),
            2 => (g.push(UpdateNode { target: x, others: vec![y] }), buffer, [InPlace, ReadOnly]),
            3 => (g.push_distinct(ViewNode { of: x }), buffer, [Ignorable; 2]),
            4 => (g.push_distinct(ShapeNode { of: x }), fresh, [Ignorable; 2]),
            _ => {
                let update = |g: &mut Builder, [target, _]: [_; 2]| {
                    [g.push(UpdateNode { target, others: vec![] })]
                };
                let body = g.region([Type::Opaque; 2], update);
                let node = InvokeNode { args: vec![x, y], body, results: vec![Type::Opaque] };
                (g.push(node), buffer, [InPlace, Ignorable])
            }
        };
        let mut direct: BTreeSet<NodeId> = g.graph().inputs(node).collect();
        for (first, _) in (0..rng.usize(..3)).filter_map(|_| rng.choice(&self.ancestors)) {
            g.order(*first, node);
            direct.insert(*first);
        }
        let indirect = self.ancestors.iter().filter(|(id, _)| direct.contains(id));
        let all = indirect.flat_map(|(_, ancestors)| ancestors).chain(&direct).copied().collect();
        self.ancestors.push((node, all));
        self.touches.extend([(node, buffer, accesses[0]), (node, other, accesses[1])]);
        self.touches.retain(|touch| touch.2 != Ignorable);
        self.values.push((node, result));
    }

    fn conflicts(&self) -> BTreeSet<(NodeId, NodeId, NodeId)> {
        let mut conflicts = BTreeSet::new();
        for &(second, buffer, access) in &self.touches {
            let ancestors = &self.ancestors.iter().find(|(id, _)| *id == second).unwrap().1;
            for &(first, _, other) in self.touches.iter().filter(|touch| touch.1 == buffer) {
                if first < second
                    && (access == InPlace || other == InPlace)
                    && !ancestors.contains(&first)
                {
                    conflicts.insert((self.values[buffer].0, first, second));
                }
            }
        }
        conflicts
    }
}

fn reported(graph: &Graph) -> BTreeSet<(NodeId, NodeId, NodeId)> {
    graph.conflicts().iter().map(|c| (c.value, c.first.node, c.second.node)).collect()
}

#[test]
fn small_graphs_agree_with_brute_force() {
    let mut total = 0;
    for seed in 0..300 {
        let model = Model::random(seed, seed as usize % 32);
        let expected = model.conflicts();
        total += expected.len();
        assert_eq!(reported(&model.g.finish([]).unwrap()), expected, "seed {seed}");
    }
    assert!(total > 500, "{total}");
}

#[test]
fn in_large_graphs_the_reported_cures_end_every_conflict() {
    for seed in 0..4 {
        let model = Model::random(seed, 400);
        let expected = model.conflicts();
        let mut graph = model.g.finish([]).unwrap();
        let found = reported(&graph);
        assert!(found.is_subset(&expected) && found.len() < expected.len());
        found.iter().for_each(|&(_, first, second)| graph.order(first, second).unwrap());
        assert_eq!((graph.verify(), graph.conflicts()), (Ok(()), Vec::new()));

        let mut ancestors = vec![BTreeSet::new(); graph.id_bound()];
        for node in graph.nodes(graph.entry()) {
            let direct = graph.inputs(node).chain(graph.ordered_before(node));
            let all = direct.flat_map(|id| ancestors[id.index()].iter().copied().chain([id]));
            ancestors[node.index()] = all.collect();
        }
        assert!(
            expected.iter().all(|(_, first, second)| ancestors[second.index()].contains(first))
        );
    }
}
