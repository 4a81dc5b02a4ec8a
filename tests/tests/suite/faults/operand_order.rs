//! Swaps that would be missed, or that would change a node's meaning.

use match_runtime::{match_rule, match_rules, matchable_node};
use match_tests::toy::*;

use crate::support::{Counted, Logging, backend, graph};

backend!(Swapper);

#[match_rules]
impl Swapper {
    #[match_rule("(Cmp=compare x Const=k)")]
    fn compare_immediate(&mut self, compare: &CmpNode, x: String, k: &ConstNode) -> String {
        let answers = [4, 5, 6].map(|x| compare.cond.holds(x, k.value));
        format!("{x} {:?} {}: {answers:?}", compare.cond, k.value)
    }

    #[match_rule("(Add (Mul a b) a)")]
    fn repeated_factor(&mut self, a: String, b: String) -> String {
        format!("a = {a}, b = {b}")
    }

    #[match_rule("(Add|Sub x Const=k)", when = k.value < 256)]
    fn immediate(&mut self, x: String, k: &ConstNode) -> String {
        format!("x = {x}, k = {}", k.value)
    }

    #[match_rule("Const")]
    fn constant(&mut self, root: &ConstNode) -> String {
        root.value.to_string()
    }
}

fn constant_first(value: i64, node: impl FnOnce(&mut Graph, Id, Id) -> Id) -> String {
    Swapper::outputs(&graph(|g, [x]| {
        let k = g.int(value);
        node(g, k, x)
    }))
}

#[test]
fn a_swapped_compare_has_its_condition_mirrored() {
    let five = |cond| constant_first(5, |g, k, x| g.compare(cond, k, x));
    assert_eq!(five(Cond::Lt), "p0 Gt 5: [false, false, true]");
    assert_eq!(five(Cond::Gt), "p0 Lt 5: [true, false, false]");
    assert_eq!(five(Cond::Eq), "p0 Eq 5: [false, true, false]");
}

#[test]
fn a_condition_without_a_mirror_never_swaps() {
    assert_eq!(constant_first(5, |g, k, x| g.compare(Cond::Divides, k, x)), "Cmp(5, p0)");
}

#[test]
fn an_alternative_swaps_only_if_the_node_that_matched_may() {
    assert_eq!(constant_first(1, Graph::add), "x = p0, k = 1");
    assert_eq!(constant_first(1, Graph::sub), "Sub(1, p0)");
}

#[test]
fn a_repeated_name_backtracks_into_an_inner_swap() {
    let graph = graph(|g, [x, y]| {
        let product = g.mul(x, y);
        g.add(product, y)
    });
    assert_eq!(Swapper::outputs(&graph), "a = p1, b = p0");
}

#[test]
fn a_failed_guard_tries_the_other_order() {
    for values in [[1000, 1], [1, 1000]] {
        let graph = graph(|g, []| {
            let [x, y] = values.map(|value| g.int(value));
            g.add(x, y)
        });
        assert_eq!(Swapper::outputs(&graph), "x = 1000, k = 1");
    }
}

backend!(Wide, Counted);

#[match_rule(
    "(Add (Add (Add (Add (Add (Add (Add (Add (Add (Add (Add (Add (Add Const a) b) c) d) e) f) g) h) i) j) k) l) m)"
)]
fn thirteen(_: &mut Wide, a: String, g: String, m: String) -> String {
    format!("{a} {g} {m}")
}

/// Thirteen adds, each with its inputs in the order that one bit of `swaps` says.
fn chain(swaps: u32, ends_in_a_constant: bool) -> Counted {
    let chain = graph(|g, leaves: [Id; 13]| {
        let end = if ends_in_a_constant { g.int(0) } else { leaves[0] };
        leaves.into_iter().fold(end, |sum, leaf| match swaps >> leaf.place & 1 {
            0 => g.add(sum, leaf),
            _ => g.add(leaf, sum),
        })
    });
    chain.into()
}

#[test]
fn thirteen_commutative_operators_match_in_every_order_without_trying_each() {
    let rules = Wide::rules().unwrap();
    for swaps in 0..1 << 13 {
        let graph = chain(swaps, true);
        let found = rules.best_match(&graph, &Wide::default(), Id::at(26)).unwrap();
        assert!(graph.lookups.get() < 1000, "{} lookups", graph.lookups.get());
        assert!(found.captures().iter().map(|(_, id)| id.place).eq(0..13));
    }
    for swaps in (0..1 << 13).step_by(127) {
        assert_eq!(Wide::outputs(&chain(swaps, true)), "p0 p6 p12");
        let miss = chain(swaps, false);
        assert!(rules.best_match(&miss, &Wide::default(), Id::at(25)).is_none());
        assert!(miss.lookups.get() < 1000, "{} lookups", miss.lookups.get());
    }
}

mod data_first {
    use super::{Logging, backend, match_rule, matchable_node};
    use crate::support::List;

    #[matchable_node(id = usize)]
    enum Op {
        Input,
        Zero,
        /// The width has the type of an id, so a swap of the wrong fields would go unnoticed.
        #[node(commutative, data(0))]
        Or(usize, usize, usize),
    }

    backend!(Bits, List<Op>);

    #[match_rule("(Or=or x Zero)")]
    fn or_zero(_: &mut Bits, or: &OrNode, x: String) -> String {
        format!("{x} at width {}", or.0)
    }

    #[test]
    fn only_the_inputs_swap_when_a_data_field_comes_first() {
        let or = |width, x, y| Bits::outputs(&List(vec![Op::Input, Op::Zero, Op::Or(width, x, y)]));
        assert_eq!([or(32, 0, 1), or(32, 1, 0)], ["Input at width 32"; 2]);
        assert_eq!(or(1, 0, 0), "Or(Input, Input)");
    }
}
