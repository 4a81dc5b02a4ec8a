//! Large graphs, on a small stack and with their work counted. Recursion as deep as the graph
//! overflows, and quadratic work fails the bound. These are unit tests so that they can count.

#[path = "../examples/simplify.rs"]
mod simplify;
#[allow(dead_code, reason = "the other tests use the rest")]
#[path = "../tests/suite/tensors.rs"]
mod tensors;

use std::cell::Cell;

use match_runtime::{Access, Backend, match_backend, match_rule, match_rules, matchable_node};

use crate::nodes::*;
use crate::{Builder, Graph, Interpreter, NodeId, PrintError, RegionId, Type, Value};
use simplify::Simplify;
use tensors::{ReadNode, UpdateNode, ViewNode, nested_regions};

const SIZE: usize = 100_000;
const MAX_STEPS: u64 = 1_000 * SIZE as u64;

thread_local!(static STEPS: Cell<u64> = const { Cell::new(0) });

/// A step is one look-up by an id, or one link of a use list.
pub fn count_step() {
    // Quadratic work stops here, long before it would end.
    assert!(STEPS.replace(STEPS.get() + 1) < MAX_STEPS, "more than {MAX_STEPS} steps");
}

/// Runs `test` at an eighth of [`SIZE`] and at all of it. Quadratic work would grow 64-fold.
fn assert_linear(test: fn(usize)) {
    let [(few_steps, few_bytes), (steps, bytes)] = [SIZE / 8, SIZE].map(|size| {
        let counted = move || {
            let bytes = allocation_counter::measure(|| test(size)).bytes_total;
            (STEPS.get(), bytes)
        };
        std::thread::Builder::new().stack_size(256 * 1024).spawn(counted).unwrap().join().unwrap()
    });
    assert!(steps >= SIZE as u64 && steps <= 10 * few_steps, "{few_steps} steps, then {steps}");
    // A rule set may have buffers left from another test, which spares the smaller run some bytes.
    assert!(bytes <= 20 * few_bytes, "{few_bytes} bytes, then {bytes}");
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
    assert_linear(|size| {
        let mut g = Builder::new();
        let (x, one) = (g.parameter(Type::I32), g.constant(1));
        let sum = (0..size).fold(x, |sum, _| g.add(sum, one));
        let loaded = g.load(Type::I32, sum);
        let graph = g.finish([loaded]).unwrap();

        let mut counter = Counter(0);
        let depths = Counter::rules().unwrap().lower(&graph, &mut counter).unwrap();
        assert_eq!((depths, counter.0), (vec![size + 1], size + 1));

        let parsed = Graph::parse(&graph.to_text(80).unwrap()).unwrap();
        let mut copy = parsed.try_clone().unwrap();
        assert!(copy.same_as(&graph).unwrap());
        assert_eq!(copy.verify(), Ok(()));

        Simplify::rules().unwrap().rewrite(&mut copy, &mut Simplify).unwrap();
        assert_eq!(copy.node_count(), 3);
        let loaded =
            Interpreter::new(vec![0, 7, 0, 0, 0]).run(&copy, &[Value::I32(1 - size as i32)]);
        assert_eq!(loaded, Ok(vec![Value::I32(7)]));
    });
}

#[test]
fn deeply_nested_regions() {
    assert_linear(|size| {
        let mut graph = nested_regions(size / 5);
        assert!(graph.try_clone().unwrap().same_as(&graph).unwrap());
        Simplify::rules().unwrap().rewrite(&mut graph, &mut Simplify).unwrap();
        assert_eq!(run(&graph, 7), [Value::I32(7)]);
        assert_eq!(graph.to_dot().matches("Invoke").count(), size / 5);
        graph.set_results(graph.root(), &[]).unwrap();
        assert_eq!(graph.remove_dead_nodes(), size / 5);
    });
}

#[test]
fn text_that_would_nest_too_deep_is_refused_before_it_is_written() {
    let graph = nested_regions(SIZE);
    let used =
        allocation_counter::measure(|| assert_eq!(graph.to_text(80), Err(PrintError::TooDeep)));
    assert!(used.bytes_max < 100_000, "{} bytes", used.bytes_max);
}

#[test]
fn a_long_chain_of_blocks_with_one_exit() {
    assert_linear(|size| {
        let mut g = Builder::new();
        let (x, exit) = (g.parameter(Type::I32), g.block([]));
        for _ in 0..size {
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
    assert_linear(|size| {
        let mut g = Builder::new();
        let [x, y] = g.parameters([Type::I32; 2]);
        let users: Vec<_> = (0..size).map(|_| g.push_distinct(ViewNode { of: x })).collect();
        g.push(CallNode { function: 0, args: users.clone(), results: Vec::new() });
        let mut graph = g.finish([]).unwrap();
        for user in users {
            graph.replace_all_uses(user, y).unwrap();
            graph.remove(user).unwrap();
        }
        assert_eq!([graph.use_count(x), graph.use_count(y)], [0, size]);
        assert!(Graph::parse(&graph.to_text(80).unwrap()).unwrap().same_as(&graph).unwrap());
    });
}

#[test]
fn the_lint_on_many_unordered_users_of_one_buffer() {
    assert_linear(|size| {
        let mut g = Builder::new();
        let x = g.parameter(Type::Opaque);
        for _ in 0..size / 2 {
            g.push(ReadNode { items: vec![x] });
            g.push(UpdateNode { target: x, others: Vec::new() });
        }
        // Each writer with its neighbours, and with the writer before it.
        assert_eq!(g.finish([]).unwrap().conflicts().len(), (size - 1) + (size / 2 - 1));
    });
}

#[matchable_node(inputs(x), regions(arms), results = 0)]
struct ArmsNode {
    x: NodeId,
    arms: Vec<RegionId>,
}

#[test]
fn the_lint_on_a_node_with_many_regions_and_on_each_node() {
    assert_linear(|size| {
        let mut g = Builder::new();
        let x = g.parameter(Type::Opaque);
        let mut arm = || {
            g.region([Type::Opaque], |g, [target]| {
                g.push(UpdateNode { target, others: Vec::new() });
                []
            })
        };
        let arms = (0..size / 2).map(|_| arm()).collect();
        g.push(ArmsNode { x, arms });
        let graph = g.finish([]).unwrap();
        assert!(graph.all_nodes().all(|id| graph.accesses(id).unwrap() == [Access::InPlace]));
    });
}

#[test]
fn many_rewrites_look_through_one_node_with_an_ordering_edge() {
    assert_linear(|size| {
        let mut g = Builder::new();
        let (x, three) = (g.parameter(Type::I32), g.constant(3));
        let shared = g.add(x, three);
        let mut sum = || g.push_distinct(AddNode { ty: Type::I32, x: shared, y: three });
        let sums: Vec<_> = (0..size / 2).map(|_| sum()).collect();
        let store = g.store(x, shared);
        g.order(shared, store);
        let mut graph = g.finish(sums).unwrap();
        Simplify::rules().unwrap().rewrite(&mut graph, &mut Simplify).unwrap();
        assert_eq!(graph.use_count(shared), 1);
        assert!(graph.results().all(|sum| graph.ordered_after(sum).eq([store])));
    });
}
