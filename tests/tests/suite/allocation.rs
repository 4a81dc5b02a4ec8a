//! Once its buffers are warm, trying a rule allocates nothing.

use std::sync::Mutex;

use allocation_counter::measure;
use match_runtime::{Backend, Operand, Strategy, match_backend, match_rule, match_rules};
use match_tests::toy::*;

use crate::support::graph;

const REPEATS: u64 = 50;

/// Tests that ran together would swap their warm buffers for cold ones.
static ALONE: Mutex<()> = Mutex::new(());

struct Frugal {
    binds: bool,
}

#[match_backend]
impl Backend for Frugal {
    type Ir = Graph;
    type Value = u8;

    fn parameter(&mut self, _: &Graph, _: Id) -> Option<u8> {
        Some(0)
    }
}

struct Address;
impl<B> Operand<B> for Address {}

#[match_rules]
impl Frugal {
    #[match_rule("Const")]
    #[match_rule("Alu")]
    #[match_rule("Call")]
    #[match_rule("(Add (Load _) x)")]
    #[match_rule("(Mul _ Const{value: 0})")]
    #[match_rule("(Cmp=test Alu Const=k)", when = test.cond == Cond::Gt, cost = k.value as u32)]
    #[match_rule("(Call=call _ Const rest..)", when = rest.len() > 5 && call.x.place > 0)]
    #[match_rule("(Add (Add (Add (Add (Add (Mul _ a) b) c) d) e) Const)")]
    fn instruction(&mut self) -> u8 {
        0
    }

    #[match_rule("(Sub _ Const=k)", when = let value = k.value && self.binds)]
    fn binding(&mut self, value: i64) -> u8 {
        value as u8
    }

    #[match_rule("base")]
    fn base(&mut self, _base: u8) -> Address {
        Address
    }

    #[match_rule("(Add base Const=k)", when = k.value < 8)]
    fn offset(&mut self, _base: Address) -> Address {
        Address
    }

    #[match_rule("(Add (Add (Add (Add (Add (Mul _ a) b) c) d) e) Const)")]
    fn wide(&mut self) -> Address {
        Address
    }

    #[match_rule("(Load at)")]
    fn load(&mut self, _at: Address) -> u8 {
        0
    }

    #[match_rule("(Store at (Add (Load at) _))")]
    #[match_rule("(Store at _)")]
    fn store(&mut self, _at: Address) {}
}

/// Each repeat has folds that succeed, and folds that a type, field, guard or hazard stops.
fn program(repeats: u64) -> Graph {
    graph(|g, [p, x]| {
        let k = g.int(4);
        for _ in 0..repeats {
            let at = (0..6).fold(p, |sum, _| g.add(sum, k));
            let (old, crossed) = (g.load(at), g.load(p));
            let new = g.add(x, old);
            g.store(at, new);
            let late = g.add(crossed, x);
            let product = g.mul(late, k);
            let less = g.compare(Cond::Lt, k, product);
            let difference = g.sub(less, k);
            g.outputs.push(difference);
            g.call(p, vec![k, late]);
        }
        p
    })
}

/// How often `run` allocates when it is called again.
fn when_warm(mut run: impl FnMut()) -> u64 {
    let _alone = ALONE.lock();
    (0..3).for_each(|_| run());
    measure(run).count_total
}

fn selecting(strategy: Strategy, binds: bool) -> u64 {
    let (rules, graph) = (Frugal::rules().unwrap().with_strategy(strategy), program(REPEATS));
    when_warm(|| drop(rules.select(&graph, &Frugal { binds }).unwrap()))
}

#[test]
fn greedy_selection_allocates_nothing() {
    assert_eq!(selecting(Strategy::Greedy, false), 0);
}

#[test]
fn cheapest_selection_allocates_nothing() {
    assert_eq!(selecting(Strategy::Cheapest, false), 0);
}

#[test]
fn bindings_are_not_boxed_one_by_one() {
    // The list that holds a rule's bindings grows by doubling.
    let count = selecting(Strategy::Greedy, true);
    assert!((1..=6).contains(&count), "{count} allocations");
}

#[test]
fn matching_alone_allocates_nothing() {
    let (rules, graph) = (Frugal::rules().unwrap(), program(REPEATS));
    let matches = |&place: &usize| {
        rules.best_match(&graph, &Frugal { binds: false }, Id::at(place)).is_some()
    };
    assert_eq!(when_warm(|| assert!((0..graph.items.len()).filter(matches).count() > 500)), 0);
}

#[test]
fn emitting_allocates_no_more_for_a_larger_graph() {
    let [small, large] = [REPEATS, 10 * REPEATS].map(|repeats| {
        let (rules, graph) = (Frugal::rules().unwrap(), program(repeats));
        when_warm(|| drop(rules.lower(&graph, &mut Frugal { binds: false }).unwrap()))
    });
    // The list of outputs grows by doubling.
    assert!(large <= small + 4, "{small} allocations grew to {large}");
}
