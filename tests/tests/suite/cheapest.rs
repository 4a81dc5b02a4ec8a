//! Costs, and the strategies that use or ignore them.

use match_runtime::{Strategy, match_rule, match_rules};
use match_tests::toy::*;

use crate::support::{Logging, backend, graph, multiply_add, plus};

backend!(Thrifty);

#[match_rules]
impl Thrifty {
    #[match_rule("(Neg (Add x y))", cost = 2)]
    fn negated_sum(&mut self, x: String, y: String) -> String {
        format!("negated_sum({x}, {y})")
    }

    #[match_rule("(Add (Mul a b) c)", cost = 2, duplicate)]
    fn madd(&mut self, a: String, b: String, c: String) -> String {
        format!("madd({a}, {b}, {c})")
    }

    #[match_rule("(Add x y)")]
    fn add(&mut self, x: String, y: String) -> String {
        format!("add({x}, {y})")
    }

    #[match_rule("(Neg x)")]
    fn negate(&mut self, x: String) -> String {
        format!("negate({x})")
    }

    #[match_rule("(Mul x y)", cost = 3)]
    fn multiply(&mut self, x: String, y: String) -> String {
        format!("multiply({x}, {y})")
    }

    #[match_rule("(Add x Const=k)", priority = 1, cost = k.value.count_ones())]
    fn add_bits(&mut self, x: String, k: &ConstNode) -> String {
        format!("add_bits({x}, {})", k.value)
    }
}

fn cover(strategy: Strategy, graph: &Graph) -> (String, u64) {
    let rules = Thrifty::rules().unwrap().with_strategy(strategy);
    let cost = rules.select(graph, &Thrifty::default()).unwrap().cost();
    (Thrifty::lower_by(strategy, graph).1.join("; "), cost)
}

#[test]
fn the_cheapest_cover_gives_up_a_fold_for_a_better_one_beneath() {
    let mut graph = multiply_add();
    graph.outputs = vec![graph.neg(graph.last())];
    let expected = [
        (Strategy::Greedy, "negated_sum(multiply(p0, p1), p2)", 5),
        (Strategy::Cheapest, "negate(madd(p0, p1, p2))", 3),
        (Strategy::SingleNode, "negate(add(multiply(p0, p1), p2))", 5),
    ];
    for (strategy, code, cost) in expected {
        assert_eq!(cover(strategy, &graph), (code.to_owned(), cost));
    }
}

#[test]
fn a_computed_cost_outweighs_priority() {
    assert_eq!(cover(Strategy::Cheapest, &plus(4)), ("add_bits(p0, 4)".to_owned(), 1));
    assert_eq!(cover(Strategy::Cheapest, &plus(7)), ("add(p0, Const)".to_owned(), 2));
    assert_eq!(cover(Strategy::Greedy, &plus(7)), ("add_bits(p0, 7)".to_owned(), 3));
}

#[test]
fn the_cheaper_order_of_the_inputs_is_taken() {
    for values in [[4, 7], [7, 4]] {
        let graph = graph(|g, []| {
            let [x, y] = values.map(|value| g.int(value));
            g.add(x, y)
        });
        assert_eq!(cover(Strategy::Cheapest, &graph), ("add_bits(Const, 4)".to_owned(), 2));
    }
}

#[test]
fn a_node_that_is_computed_anyway_is_not_copied_at_a_price() {
    let mut graph = multiply_add();
    graph.outputs.push(Id::at(3));
    assert_eq!(cover(Strategy::Greedy, &graph).1, 5);
    let cheapest = "add(multiply(p0, p1), p2); multiply(p0, p1)";
    assert_eq!(cover(Strategy::Cheapest, &graph), (cheapest.to_owned(), 4));
}
