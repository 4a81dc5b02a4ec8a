//! Large graphs on a small stack. Any recursion as deep as the graph, or any quadratic step, shows.

use graph_ir::nodes::*;
use graph_ir::{Builder, Graph, Interpreter, NodeId, RegionId, Type, Value};
use match_runtime::{Access, Backend, match_backend, match_rule, match_rules, matchable_node};

use crate::simplify::Simplify;
use crate::tensors::{ReadNode, UpdateNode, ViewNode};

const SIZE: usize = 100_000;

fn on_small_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(256 * 1024).spawn(test).unwrap().join().unwrap();
}

fn run(graph: &Graph, argument: i32) -> Vec<Value> {
    Interpreter::new(Vec::new()).run(graph, &[argument.into()]).unwrap()
}

/// Counts the instructions of a chain of adds that feeds an address.
struct Counter(usize);

#[match_backend]
impl Backend for Counter {
    type Ir = Graph;
    type Value = usize;

    fn parameter(&mut self, _: &Graph, _: NodeId) -> Option<usize> {
        Some(0)
    }
}

#[match_rules]
impl Counter {
    #[match_rule("(Add x Const)")]
    #[match_rule("(Load x)")]
    fn instruction(&mut self, x: usize) -> usize {
        self.0 += 1;
        x + 1
    }
}

#[test]
fn a_chain_of_adds_goes_through_every_stage() {
    on_small_stack(|| {
        let mut g = Builder::new();
        let (x, one) = (g.parameter(Type::I32), g.constant(1));
        let sum = (0..SIZE).fold(x, |sum, _| g.add(sum, one));
        let loaded = g.load(Type::I32, sum);
        let graph = g.finish([loaded]).unwrap();

        let mut counter = Counter(0);
        let depths = Counter::rules().unwrap().lower(&graph, &mut counter).unwrap();
        assert_eq!((depths, counter.0), (vec![SIZE + 1], SIZE + 1));

        let parsed = Graph::parse(&graph.to_text(80).unwrap()).unwrap();
        let mut copy = parsed.try_clone().unwrap();
        assert!(copy.same_as(&graph).unwrap());
        assert_eq!(copy.verify(), Ok(()));

        Simplify::rules().unwrap().rewrite(&mut copy, &mut Simplify).unwrap();
        assert_eq!(copy.node_count(), 3);
        let loaded =
            Interpreter::new(vec![0, 7, 0, 0, 0]).run(&copy, &[Value::I32(1 - SIZE as i32)]);
        assert_eq!(loaded, Ok(vec![Value::I32(7)]));
    });
}

#[test]
fn deeply_nested_regions() {
    on_small_stack(|| {
        let mut graph = crate::text::nested_regions(SIZE / 5);
        assert!(graph.try_clone().unwrap().same_as(&graph).unwrap());
        Simplify::rules().unwrap().rewrite(&mut graph, &mut Simplify).unwrap();
        assert_eq!(run(&graph, 7), [Value::I32(7)]);
        assert_eq!(graph.to_dot().matches("Invoke").count(), SIZE / 5);
        graph.set_results(graph.root(), &[]).unwrap();
        assert_eq!(graph.remove_dead_nodes(), SIZE / 5);
    });
}

#[test]
fn a_long_chain_of_blocks_with_one_exit() {
    on_small_stack(|| {
        let mut g = Builder::new();
        let (x, exit) = (g.parameter(Type::I32), g.block([]));
        for _ in 0..SIZE {
            let next = g.block([]);
            g.branch(x, (next, []), (exit, []));
            g.switch_to(next);
        }
        g.jump(exit, []);
        g.switch_to(exit);
        assert_eq!(run(&g.finish([x]).unwrap(), 1), [Value::I32(1)]);
    });
}

#[test]
fn one_value_with_many_users_and_one_node_with_many_inputs() {
    on_small_stack(|| {
        let mut g = Builder::new();
        let [x, y] = g.parameters([Type::I32; 2]);
        let users: Vec<_> = (0..SIZE).map(|_| g.push_distinct(ViewNode { of: x })).collect();
        g.push(CallNode { function: 0, args: users.clone(), results: Vec::new() });
        let mut graph = g.finish([]).unwrap();
        for user in users {
            graph.replace_all_uses(user, y).unwrap();
            graph.remove(user).unwrap();
        }
        assert_eq!([graph.use_count(x), graph.use_count(y)], [0, SIZE]);
        assert!(Graph::parse(&graph.to_text(80).unwrap()).unwrap().same_as(&graph).unwrap());
    });
}

#[test]
fn the_lint_on_many_unordered_users_of_one_buffer() {
    on_small_stack(|| {
        let mut g = Builder::new();
        let x = g.parameter(Type::Opaque);
        for _ in 0..SIZE / 2 {
            g.push(ReadNode { items: vec![x] });
            g.push(UpdateNode { target: x, others: Vec::new() });
        }
        // Each writer with its neighbours, and with the writer before it.
        assert_eq!(g.finish([]).unwrap().conflicts().len(), (SIZE - 1) + (SIZE / 2 - 1));
    });
}

#[matchable_node(inputs(x), regions(arms), results = 0)]
struct ArmsNode {
    x: NodeId,
    arms: Vec<RegionId>,
}

#[test]
fn the_lint_on_a_node_with_many_regions_and_on_each_node() {
    let mut g = Builder::new();
    let x = g.parameter(Type::Opaque);
    let mut arm = || {
        g.region([Type::Opaque], |g, [target]| {
            g.push(UpdateNode { target, others: Vec::new() });
            []
        })
    };
    let arms = (0..SIZE / 2).map(|_| arm()).collect();
    g.push(ArmsNode { x, arms });
    let graph = g.finish([]).unwrap();
    assert!(graph.all_nodes().all(|id| graph.accesses(id).unwrap() == [Access::InPlace]));
}

#[test]
fn many_rewrites_look_through_one_node_with_an_ordering_edge() {
    let mut g = Builder::new();
    let (x, three) = (g.parameter(Type::I32), g.constant(3));
    let shared = g.add(x, three);
    let mut sum = || g.push_distinct(AddNode { ty: Type::I32, x: shared, y: three });
    let sums: Vec<_> = (0..SIZE / 2).map(|_| sum()).collect();
    let store = g.store(x, shared);
    g.order(shared, store);
    let mut graph = g.finish(sums).unwrap();
    Simplify::rules().unwrap().rewrite(&mut graph, &mut Simplify).unwrap();
    assert_eq!(graph.use_count(shared), 1);
    assert!(graph.results().all(|sum| graph.ordered_after(sum).eq([store])));
}
