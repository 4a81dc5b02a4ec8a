//! Operand types, conversions and the order of preference.

use match_runtime::{Ir, Operand, match_rule, match_rules};
use match_tests::toy::*;

use crate::support::{Logging, backend, graph, plus};

backend!(Addresser);

struct Address(String);
impl<B> Operand<B> for Address {}

#[match_rules]
impl Addresser {
    #[match_rule("base")]
    fn base(&mut self, base: String) -> Address {
        Address(base)
    }

    #[match_rule("(Add base Const=k)", duplicate, when = k.value % width(graph, *consumer) == 0)]
    fn offset(&mut self, base: Address, k: &ConstNode) -> Address {
        Address(self.emit(format!("{}+{}", base.0, k.value)))
    }

    #[match_rule("(Neg base)")]
    fn only_for_loads(&mut self, base: String, consumer: &LoadNode) -> Address {
        Address(format!("-{base} for the load of {:?}", consumer.x))
    }

    #[match_rule("(Load at)")]
    fn load(&mut self, at: Address) -> String {
        self.emit(format!("load[{}]", at.0))
    }

    #[match_rule("(Store at _)")]
    fn store(&mut self, at: Address) {
        self.emit(format!("store[{}]", at.0));
    }

    #[match_rule("(Call _ places..)")]
    fn call(&mut self, places: Vec<Address>) {
        self.emit(format!("call[{}]", Vec::from_iter(places.into_iter().map(|at| at.0)).join(" ")));
    }

    #[match_rule("(View (Neg _))")]
    #[match_rule("(Length (Neg _))")]
    fn larger(&mut self) -> String {
        "larger".to_owned()
    }

    #[match_rule("(View _)", priority = 1)]
    #[match_rule("(Length _)")]
    fn earlier(&mut self) -> String {
        "earlier".to_owned()
    }

    #[match_rule("(Length _)")]
    fn a_later_one(&mut self) -> String {
        "later".to_owned()
    }
}

/// Loads are 8 bytes wide, and everything else 4.
fn width(graph: &Graph, access: Id) -> i64 {
    if graph.get::<LoadNode>(access).is_some() { 8 } else { 4 }
}

fn load_and_store(mut graph: Graph) -> Vec<String> {
    let at = graph.outputs.pop().unwrap();
    graph.load(at);
    graph.store(at, at);
    Addresser::code(&graph)
}

#[test]
fn a_duplicated_operand_is_built_right_before_each_use() {
    assert_eq!(load_and_store(plus(8)), ["p0+8", "load[p0+8]", "p0+8", "store[p0+8]"]);
}

#[test]
fn an_operands_guard_sees_each_consumer() {
    let code = ["Add(p0, Const)", "load[Add(p0, Const)]", "p0+4", "store[p0+4]"];
    assert_eq!(load_and_store(plus(4)), code);
}

#[test]
fn an_operand_rule_may_ask_for_one_type_of_consumer() {
    let negated = |access: fn(&mut Graph, Id) -> Id| {
        let (mut graph, [p]) = Graph::with_parameters();
        let at = graph.neg(p);
        access(&mut graph, at);
        Addresser::code(&graph)
    };
    assert_eq!(negated(Graph::load), ["load[-p0 for the load of %1]"]);
    assert_eq!(negated(|g, at| g.store(at, Id::at(0))), ["Neg(p0)", "store[Neg(p0)]"]);
}

#[test]
fn a_list_of_operands_is_built_in_order() {
    let (mut g, [p, q]) = Graph::with_parameters();
    let k = g.int(4);
    let (second, first) = (g.add(q, k), g.add(k, p));
    g.call(p, vec![first, q, second]);
    assert_eq!(Addresser::code(&g), ["p0+4", "p1+4", "call[p0+4 p1 p1+4]"]);
}

#[test]
fn operands_nest_eight_deep_and_then_convert() {
    let code = Addresser::code(&graph(|g, [p]| {
        let k = g.int(8);
        let at = (0..9).fold(p, |sum, _| g.add(sum, k));
        g.load(at)
    }));
    assert_eq!(code.last().unwrap(), &format!("load[Add(p0, Const){}]", "+8".repeat(8)));
}

#[test]
fn priority_comes_before_size_and_size_before_source_order() {
    let of_a_negation = |node: fn(&mut Graph, Id) -> Id| {
        Addresser::outputs(&graph(|g, [x]| {
            let negated = g.neg(x);
            node(g, negated)
        }))
    };
    assert_eq!(of_a_negation(Graph::view), "earlier");
    assert_eq!(of_a_negation(Graph::length), "larger");
    assert_eq!(Addresser::outputs(&graph(|g, [x]| g.length(x))), "earlier");
}

#[test]
fn a_rule_that_returns_nothing_is_not_chosen_for_a_needed_value() {
    let mut graph = graph(|g, [f]| g.call(f, vec![f]));
    assert_eq!(Addresser::code(&graph), ["Call(p0, p0)"]);
    graph.outputs.clear();
    assert_eq!(Addresser::code(&graph), ["call[p0]"]);
}

backend!(Chooser);

#[match_rules]
impl Chooser {
    #[match_rule("(Add|Sub _ _)")]
    fn folded(&mut self) -> Address {
        Address("folded".to_owned())
    }

    #[match_rule("(Load at)", when = graph.get::<AddNode>(*at).is_some())]
    fn load_from_sum(&mut self, at: Address) -> String {
        at.0
    }
}

#[test]
fn a_consumers_guard_sees_the_root_of_its_operand() {
    let load_of = |address: fn(&mut Graph, Id, Id) -> Id| {
        Chooser::outputs(&graph(|g, [p, q]| {
            let at = address(g, p, q);
            g.load(at)
        }))
    };
    assert_eq!(load_of(Graph::add), "folded");
    assert_eq!(load_of(Graph::sub), "Load(Sub(p0, p1))");
}
