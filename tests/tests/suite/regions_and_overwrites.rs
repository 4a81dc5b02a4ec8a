//! A region stays with its owner, and a value that is overwritten in place is never copied.

use std::convert::Infallible;

use match_runtime::{Backend, Ir, IrError, LowerError, Node, Strategy, match_backend, match_rule};
use match_tests::toy::*;

use crate::support::{Logging, backend, graph};

backend!(Folding);

#[match_rule("(Sub x Const=k)")]
fn subtract_immediate(_: &mut Folding, x: String, k: &ConstNode) -> String {
    format!("subi({x}, {})", k.value)
}

#[match_rule("(Bump (Add a b))", duplicate)]
fn bump_sum(folding: &mut Folding, a: String, b: String) -> String {
    folding.emit(format!("bump_sum({a}, {b})"))
}

#[test]
fn an_overwritten_constant_is_no_immediate() {
    for (is_bumped, expected) in [(false, "subi(p0, 1)"), (true, "Sub(p0, Const)")] {
        let graph = graph(|g, [x]| {
            let one = g.int(1);
            is_bumped.then(|| g.bump(one));
            g.sub(x, one)
        });
        assert_eq!(Folding::lower_by(Strategy::Greedy, &graph).1, [expected]);
    }
}

#[test]
fn a_write_in_place_does_not_go_to_a_private_copy() {
    let graph = graph(|g, [a, b]| {
        let sum = g.add(a, b);
        g.bump(sum);
        g.neg(sum)
    });
    let (lines, _) = Folding::lower_by(Strategy::Greedy, &graph);
    assert_eq!(lines, ["Add(p0, p1)", "Bump(Add(p0, p1))", "Neg(Add(p0, p1))"]);
}

struct Nesting(Vec<&'static str>);

#[match_backend]
impl Backend for Nesting {
    type Ir = Graph;
    type Value = ();

    fn parameter(&mut self, _: &Graph, _: Id) -> Option<()> {
        Some(())
    }

    fn begin_region(&mut self, _: &Graph) {
        self.0.push("{");
    }

    fn end_region(&mut self, _: &Graph, _: &[()]) {
        self.0.push("}");
    }

    fn fallback(&mut self, graph: &Graph, id: Id, _: &[()]) -> Result<Vec<()>, Infallible> {
        self.0.extend(graph.node(id).map(|node| node.class().name()));
        Ok(vec![()])
    }
}

#[match_rule("(Mul _ Const{value: 0})")]
#[match_rule("(Neg (Repeat _))")]
fn folded(nesting: &mut Nesting) -> Vec<()> {
    nesting.0.push("folded");
    vec![()]
}

fn nest(graph: &Graph) -> Result<String, LowerError<Id>> {
    let mut nesting = Nesting(Vec::new());
    Nesting::rules().unwrap().lower(graph, &mut nesting)?;
    Ok(nesting.0.join(" "))
}

fn repeat(g: &mut Graph, x: Id) -> Id {
    g.push(Item::BeginRegion);
    g.load(x);
    g.push(Item::EndRegion);
    g.repeat(x)
}

#[test]
fn an_owner_follows_its_region_although_no_match_takes_its_value() {
    let graph = graph(|g, [x]| {
        let (owner, zero) = (repeat(g, x), g.int(0));
        g.mul(owner, zero)
    });
    assert_eq!(nest(&graph).unwrap(), "{ Load } Repeat folded");
}

#[test]
fn an_owner_does_not_sink_away_from_its_region() {
    let graph = graph(|g, [x]| {
        let (first, second) = (repeat(g, x), repeat(g, x));
        g.outputs.push(second);
        g.neg(first)
    });
    assert_eq!(nest(&graph).unwrap(), "{ Load } Repeat { Load } Repeat Neg");
}

#[test]
fn a_value_that_escapes_a_dropped_region_is_an_error() {
    let graph = graph(|g, [x]| {
        g.push(Item::BeginRegion);
        let inner = g.sub(x, x);
        g.push(Item::EndRegion);
        g.repeat(x);
        g.sub(inner, x)
    });
    assert!(matches!(nest(&graph), Err(LowerError::Graph(IrError::NotScheduled(_)))));
}
