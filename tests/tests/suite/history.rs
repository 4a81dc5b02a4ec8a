//! Earlier calls decide nothing: graphs that only look alike each get their own rules.
//!
//! Each test has a backend of its own, so that it decides what the rule set has seen before.

use match_runtime::{Ir, Operand, Schedule, Strategy, match_rule, matchable_node};
use match_tests::toy::*;

use crate::support::{List, Logging, backend, graph};

struct Wrapped(String);
impl<B> Operand<B> for Wrapped {}

backend!(Leaves);

#[match_rule("(Neg Call)")]
fn negated_call(_: &mut Leaves) -> String {
    "folded".to_owned()
}

#[test]
fn a_write_that_folded_once_may_be_held_back_the_next_time() {
    let lower = |loads: bool| {
        Leaves::outputs(&graph(|g, [f]| {
            let returned = g.call(f, Vec::new());
            if loads {
                g.load(f);
            }
            g.neg(returned)
        }))
    };
    assert_eq!([false, true, false].map(lower), ["folded", "Neg(Call(p0))", "folded"]);
}

backend!(Twins);

#[match_rule("(Add x y)", when = x.place > y.place)]
fn descending(_: &mut Twins, x: String, y: String) -> String {
    format!("{x} then {y}")
}

#[test]
fn a_swap_is_tried_again_after_equal_inputs() {
    assert_eq!(Twins::outputs(&graph(|g, [x]| g.add(x, x))), "Add(p0, p0)");
    assert_eq!(Twins::outputs(&graph(|g, [x, y]| g.add(x, y))), "p1 then p0");
}

backend!(Lists);

#[match_rule("(Call _ arguments..)")]
fn call(_: &mut Lists, arguments: Vec<Wrapped>) -> String {
    arguments.into_iter().map(|argument| argument.0).collect()
}

#[match_rule("x")]
fn wrap(_: &mut Lists, x: String) -> Wrapped {
    Wrapped(format!("[{x}]"))
}

#[test]
fn lists_of_operands_differ_in_length() {
    let lower = |count| Lists::outputs(&graph(|g, [x]| g.call(x, vec![x; count])));
    assert_eq!([0, 2, 1].map(lower), ["", "[p0][p0]", "[p0]"]);
}

backend!(Consumers);

#[match_rule("x")]
fn unwrap(_: &mut Consumers, x: Wrapped) -> String {
    x.0
}

#[match_rule("_")]
fn for_views(_: &mut Consumers, _consumer: &ViewNode) -> Wrapped {
    Wrapped("a view".to_owned())
}

#[test]
fn node_types_that_no_pattern_names_are_told_apart() {
    assert_eq!(Consumers::outputs(&graph(|g, [x]| g.view(x))), "a view");
    assert_eq!(Consumers::outputs(&graph(|g, [x]| g.length(x))), "Length(p0)");
}

#[matchable_node(id = usize)]
enum Tuple {
    #[node(results = 3)]
    Triple,
    Take(usize),
}

/// The ids from `FURTHER` on are the further results of the first node.
struct Results(List<Tuple>);

const FURTHER: usize = 10;

impl Ir for Results {
    type Id = usize;
    type Node<'a> = &'a Tuple;

    fn index(&self, id: usize) -> usize {
        id
    }

    fn node(&self, id: usize) -> Option<&Tuple> {
        self.0.node(id)
    }

    fn schedule(&self, schedule: &mut Schedule<usize>) {
        self.0.schedule(schedule);
    }

    fn result_of(&self, id: usize) -> Option<(usize, usize)> {
        Some((0, id.checked_sub(FURTHER)? + 1))
    }
}

backend!(Picker, Results);

#[match_rule("(Take Triple.2)")]
fn third(_: &mut Picker) -> String {
    "third".to_owned()
}

#[test]
fn one_further_result_is_not_taken_for_another() {
    let lower = |id| Picker::outputs(&Results(List(vec![Tuple::Triple, Tuple::Take(id)])));
    assert_eq!([FURTHER, FURTHER + 1, 0].map(lower), ["Take(Triple.1)", "third", "Take(Triple)"]);
}

backend!(Diamonds);

#[match_rule("(Load at)")]
fn load(_: &mut Diamonds, at: Wrapped) -> String {
    at.0
}

#[match_rule("(Sub x y)")]
fn difference(_: &mut Diamonds, x: Wrapped, y: Wrapped) -> Wrapped {
    Wrapped(format!("{} - {}", x.0, y.0))
}

#[match_rule("(Neg x)", duplicate)]
fn negation(_: &mut Diamonds, x: Wrapped) -> Wrapped {
    Wrapped(format!("-{}", x.0))
}

#[match_rule("x", when = let place = x.place && place > 1)]
fn bound_leaf(_: &mut Diamonds, place: usize) -> Wrapped {
    Wrapped(place.to_string())
}

#[match_rule("x")]
fn leaf(_: &mut Diamonds, x: String) -> Wrapped {
    Wrapped(x)
}

#[test]
fn two_ways_to_one_operand_meet_in_one_graph_and_part_in_the_next() {
    let lower = |(left, right): (usize, usize)| {
        let (mut g, leaves) = Graph::with_parameters::<4>();
        g.outputs = leaves.map(|leaf| g.neg(leaf)).to_vec();
        let at = g.sub(g.outputs[left], g.outputs[right]);
        let loaded = g.load(at);
        g.outputs.push(loaded);
        Diamonds::lower_by(Strategy::Greedy, &g).1.pop().unwrap()
    };
    let expected = ["-p0 - -p0", "-p0 - -p1", "-2 - -2", "-2 - -3"];
    assert_eq!([(0, 0), (0, 1), (2, 2), (2, 3)].map(lower), expected);
}
