use fastrand::Rng;
use graph_ir::nodes::*;
use graph_ir::{BlockId, Builder, Graph, GraphError, NodeId, RegionId, Type};
use match_runtime::{Edges, Effect, Ir, Node, Tag, matchable_node, node_group};

use crate::programs::{observe, program};
use crate::tensors::*;

/// Checks the use lists and the matcher's view against the nodes' own fields.
#[track_caller]
pub fn assert_consistent(graph: &Graph) {
    let mut users = vec![Vec::new(); graph.id_bound()];
    let mut counts = vec![0; graph.id_bound()];
    let mut regions = vec![graph.root()];
    for id in graph.all_nodes() {
        let mut fields = Vec::new();
        let mut collect = |slot, edge: &dyn std::any::Any| {
            fields.push((slot, *edge.downcast_ref::<NodeId>().unwrap()))
        };
        graph.reflect(id).unwrap().visit_edges(&mut collect);
        assert!(graph.inputs(id).eq(fields.iter().map(|field| field.1)));
        let node = graph.node(id).unwrap();
        let seen =
            (0..6).flat_map(|slot| (0..).map_while(move |i| Some((slot, node.edge(slot, i)?))));
        assert_eq!(seen.collect::<Vec<_>>(), fields);
        let tag = |id| graph.node(id).map_or(Tag::NONE, |n| Tag::new(n.class(), n.has_mirror()));
        assert_eq!(graph.tag(id), tag(id));
        for (slot, index) in (0..4).flat_map(|slot| [(slot, 0), (slot, 1)]) {
            let found = graph.tagged_edge(id, slot, index);
            assert_eq!(found, node.edge(slot, index).map_or((found.0, Tag::NONE), |x| (x, tag(x))));
        }
        fields.iter().for_each(|(_, value)| users[value.index()].push(id));
        regions.extend(graph.regions_of(id));
    }
    for value in regions.into_iter().flat_map(|region| graph.region_results(region)) {
        counts[value.index()] += 1;
    }
    for (index, mut expected) in users.into_iter().enumerate() {
        let value = NodeId::from_index(index);
        let mut found: Vec<_> = graph.users(value).collect();
        found.sort();
        expected.sort();
        assert_eq!(graph.use_count(value), expected.len() + counts[index], "{value}");
        assert_eq!(found, expected, "{value}");
    }
    assert_eq!(graph.node_count(), graph.all_nodes().count());
    assert!(graph.orderings().all(|(a, b)| graph.contains(a) && graph.contains(b)));
}

#[test]
fn random_edits_keep_use_lists_right() {
    for seed in 0..25 {
        let (mut rng, mut graph) = (Rng::with_seed(seed), program(seed));
        for _ in 0..60 {
            let [a, b] = [(); 2].map(|()| NodeId::from_index(rng.usize(..=graph.id_bound())));
            let before = graph.to_string();
            let outcome = match rng.u8(..7) {
                0 => graph.set_input(a, rng.usize(..3), b),
                1 => graph.replace_all_uses(a, b),
                2 => graph.remove(a),
                3 => graph.insert_before(a, ReadNode { items: vec![b, b] }).map(drop),
                4 => graph.move_before(a, b),
                5 => graph.order(a, b),
                _ => graph.copy_node(a, b).map(drop),
            };
            assert!(outcome.is_ok() || graph.to_string() == before, "seed {seed}: {outcome:?}");
        }
        assert_consistent(&graph);
    }
}

#[test]
fn removing_dead_nodes_keeps_behaviour_and_leaves_none() {
    let mut removed = 0;
    for seed in 0..150 {
        let mut graph = program(seed);
        let before = observe(&graph, seed);
        removed += graph.remove_dead_nodes();
        assert_consistent(&graph);
        assert_eq!(observe(&graph, seed), before, "seed {seed}");
        let is_needed = |id| {
            graph.effect(id) != Effect::Pure || graph.results_of(id).any(|r| graph.use_count(r) > 0)
        };
        assert!(graph.all_nodes().all(is_needed), "seed {seed}");
    }
    assert!(removed > 500, "{removed}");
}

#[test]
fn a_stale_id_is_an_error_and_never_another_node() {
    let mut g = Builder::new();
    let [stale, kept] = [g.constant(1), g.constant(2)];
    let mut graph = g.finish([kept]).unwrap();
    assert_eq!(graph.remove(kept), Err(GraphError::StillUsed(kept)));
    graph.remove(stale).unwrap();
    assert_ne!(graph.insert_before(kept, ConstNode::new(Type::I32, 1)).unwrap(), stale);
    let refusal = Err(GraphError::UnknownId(stale));
    assert!(graph.get::<ConstNode>(stale).is_none() && graph.node(stale).is_none());
    assert_eq!(graph.remove(stale), refusal);
    assert_eq!(graph.replace_all_uses(kept, stale), refusal);
    assert_eq!(graph.append(graph.entry(), ViewNode { of: stale }).map(drop), refusal);
    let mut g = Builder::from(graph);
    let sum = g.add(stale, kept);
    g.mul(sum, sum);
    assert_eq!(g.finish([]).map(drop), refusal);
}

#[test]
fn the_builder_merges_pure_nodes_within_a_block_only() {
    let mut g = Builder::new();
    let p = g.parameter(Type::I32);
    let sum = g.add(p, p);
    assert_eq!(g.add(p, p), sum);
    assert_ne!(g.mul(p, p), sum);
    assert_ne!(g.load(Type::I32, p), g.load(Type::I32, p));
    assert_eq!(g.constant(-1), g.int(Type::I32, 0xffff_ffff));
    assert_ne!(g.constant(1), g.constant(1_i64));
    assert_ne!(g.constant(0.0), g.constant(-0.0));
    assert_eq!(g.constant(f32::NAN), g.constant(f32::NAN));
    assert_ne!(g.push(Layer::Zeros), g.push_distinct(Layer::Zeros));
    g.raise_effect(sum, Effect::Reads);
    let second = g.add(p, p);
    assert_ne!(second, sum);
    let next = g.block([]);
    g.switch_to(next);
    assert_ne!(g.add(p, p), second);
}

#[test]
fn a_read_is_not_merged_across_a_write_in_place() {
    let mut g = Builder::new();
    let x = g.parameter(Type::Opaque);
    let before = g.push(ReadNode { items: vec![x] });
    g.push(UpdateNode { target: x, others: Vec::new() });
    assert_ne!(g.push(ReadNode { items: vec![x] }), before);
}

#[test]
fn an_owner_has_the_effects_of_its_regions() {
    let mut graph = crate::tensors::nested_regions(3);
    let owners: Vec<_> = graph.all_nodes().collect();
    assert!(owners.iter().all(|&owner| graph.effect(owner) == Effect::Pure));
    let innermost = graph.regions_of(owners[2]).next().unwrap();
    let (block, address) = (graph.blocks(innermost)[0], graph.region_parameters(innermost)[0]);
    let load = LoadNode { ty: Type::I32, width: Width::W8, signed: false, offset: 0, address };
    let load = graph.append(block, load).unwrap();
    assert_eq!(graph.region_of(load).and_then(|region| graph.owner(region)), Some(owners[2]));
    assert!(owners.iter().all(|&owner| graph.effect(owner) == Effect::Reads));
}

#[test]
fn a_region_has_one_owner_which_is_outside_it() {
    let mut graph = crate::tensors::nested_regions(1);
    let owned = graph.regions_of(graph.all_nodes().next().unwrap()).next().unwrap();
    let free = graph.add_region();
    let inside = graph.add_block(free).unwrap();
    for (block, body) in [(graph.entry(), owned), (inside, graph.root()), (inside, free)] {
        let node = InvokeNode { args: Vec::new(), body, results: Vec::new() };
        assert_eq!(graph.append(block, node), Err(GraphError::RegionTaken(body)));
    }
    let mut g = Builder::new();
    g.begin_region();
    assert_eq!(g.finish([]).map(drop), Err(GraphError::UnbalancedRegions));
}

#[test]
fn order_through_a_removed_node_is_kept() {
    let mut g = Builder::new();
    let [one, first] = [g.constant(1), g.constant(2)];
    let input = g.load(Type::I32, one);
    let middle = g.add(input, one);
    let last = g.constant(3);
    g.order(first, middle);
    g.order(middle, last);
    let mut graph = g.finish([]).unwrap();
    graph.remove(middle).unwrap();
    assert_eq!(graph.orderings().collect::<Vec<_>>(), [(first, last), (input, last)]);
}

struct Pair(NodeId, NodeId);

impl Edges<NodeId> for Pair {
    fn for_each(&self, visit: &mut dyn FnMut(NodeId)) {
        [self.0, self.1].into_iter().for_each(visit);
    }

    fn for_each_mut(&mut self, visit: &mut dyn FnMut(&mut NodeId)) {
        [&mut self.0, &mut self.1].into_iter().for_each(visit);
    }
}

#[matchable_node(inputs(first, pair))]
struct PairedNode {
    first: NodeId,
    pair: Pair,
}

#[test]
fn edges_in_a_type_of_the_users_own_can_be_replaced() {
    let mut g = Builder::new();
    let [x, y, z] = g.parameters([Type::I32; 3]);
    let node = g.push(PairedNode { first: x, pair: Pair(x, y) });
    let mut graph = g.finish([node]).unwrap();
    graph.replace_all_uses(y, z).unwrap();
    assert_eq!(graph.get::<PairedNode>(node).unwrap().pair.1, z);
    assert_consistent(&graph);
    assert!(graph.to_text(80).unwrap_err().to_string().starts_with("field `pair` of `Paired`"));
}

#[matchable_node]
struct ScopeNode {
    body: RegionId,
}

type Cases = Vec<(i64, BlockId)>;

#[matchable_node(terminator)]
struct TableNode {
    cases: Cases,
}

#[matchable_node]
struct NoteNode {
    about: Option<(u8, RegionId)>,
}

#[test]
fn ids_that_the_graph_cannot_follow_are_refused() {
    let mut graph = Graph::new();
    let (block, body) = (graph.entry(), graph.add_region());
    assert_eq!(
        graph.append(block, ScopeNode { body }).unwrap_err().to_string(),
        "field `body` of `Scope` holds a `RegionId`: list it in `regions(...)`"
    );
    let outcome = graph.append(block, TableNode { cases: vec![(7, block)] });
    assert!(matches!(outcome, Err(GraphError::HiddenIds { class: "Table", field: "cases", .. })));
    let outcome = graph.append(block, NoteNode { about: None });
    assert!(matches!(outcome, Err(GraphError::HiddenIds { field: "about", .. })));
    assert_eq!(graph.id_bound(), 0);
}

#[node_group]
enum Difference {
    FSub,
    Sub,
}

#[test]
fn a_group_is_read_through_the_trait() {
    let mut g = Builder::new();
    let x = g.parameter(Type::I32);
    let ids = [g.sub(x, x), g.mul(x, x)];
    let graph = g.finish(ids).unwrap();
    assert_eq!(ids.map(|id| Ir::get::<DifferenceNode>(&graph, id).is_some()), [true, false]);
}
