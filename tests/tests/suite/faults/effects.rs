//! Folds that would move an effect, and code that would land between a compare and its user.

use match_runtime::{Operand, Strategy, match_rule, match_rules};
use match_tests::toy::*;

use crate::support::{Logging, backend, graph};

backend!(Cisc);

struct Flags;
impl<B> Operand<B> for Flags {}

#[match_rules]
impl Cisc {
    #[match_rule("(Add (Load p) x)")]
    fn add_memory(&mut self, p: String, x: String) -> String {
        self.emit(format!("add_memory({p}, {x})"))
    }

    #[match_rule("(Add (Call f) x)")]
    fn add_call(&mut self, f: String, x: String) -> String {
        self.emit(format!("add_call({f}, {x})"))
    }

    #[match_rule("(Store q (Load (Call f)))")]
    fn copy_returned(&mut self, q: String, f: String) {
        self.emit(format!("copy_returned({q}, {f})"));
    }

    #[match_rule("(Store q (Load p))")]
    fn copy(&mut self, q: String, p: String) {
        self.emit(format!("copy({q}, {p})"));
    }

    #[match_rule("(Sub (Neg x) y)")]
    fn negated(&mut self, x: String, y: String) -> String {
        self.emit(format!("negated({x}, {y})"))
    }

    #[match_rule("(Cmp x y)")]
    fn compare(&mut self, x: String, y: String) -> Flags {
        self.emit(format!("cmp({x}, {y})"));
        Flags
    }

    #[match_rule("(Select flags x y)")]
    fn select(&mut self, _flags: Flags, x: String, y: String) -> String {
        self.emit(format!("cmov({x}, {y})"))
    }
}

/// Whether the node that `inner` makes folds into the one that `outer` makes, past `between`.
fn folds(
    inner: fn(&mut Graph, Id) -> Id,
    between: impl FnOnce(&mut Graph, Id),
    outer: fn(&mut Graph, Id, Id) -> Id,
) -> bool {
    let graph = graph(|g, [p, x]| {
        let value = inner(g, p);
        between(g, p);
        outer(g, value, x)
    });
    let [greedy, cheapest] = [Strategy::Greedy, Strategy::Cheapest]
        .map(|by| Cisc::lower_by(by, &graph).1[0].starts_with(char::is_lowercase));
    assert_eq!(greedy, cheapest);
    greedy
}

fn call(g: &mut Graph, target: Id) -> Id {
    g.call(target, Vec::new())
}

#[test]
fn a_load_does_not_sink_past_a_store() {
    let program = |stores: bool| {
        graph(|g, [p, x]| {
            let (loaded, nine) = (g.load(p), g.int(9));
            if stores {
                g.store(p, nine);
            }
            g.add(loaded, x)
        })
    };
    assert_eq!(Cisc::code(&program(false)), ["add_memory(p0, p1)"]);
    assert_eq!(Cisc::code(&program(true)), ["Load(p0)", "Store(p0, Const)", "Add(Load(p0), p1)"]);
}

#[test]
fn a_load_passes_other_loads_but_no_call_or_volatile_load() {
    let volatile = |g: &mut Graph, p| {
        let load = g.load(p);
        g.volatile.push(load);
    };
    assert!(folds(Graph::load, |g, p| _ = g.load(p), Graph::add));
    assert!(!folds(Graph::load, |g, p| _ = call(g, p), Graph::add));
    assert!(!folds(Graph::load, volatile, Graph::add));
}

#[test]
fn a_write_passes_pure_nodes_but_no_read_or_write() {
    assert!(folds(call, |g, p| _ = g.neg(p), Graph::add));
    assert!(!folds(call, |g, p| _ = g.load(p), Graph::add));
    assert!(!folds(call, |g, p| _ = g.store(p, p), Graph::add));
}

#[test]
fn only_pure_nodes_fold_into_another_block() {
    let block = |g: &mut Graph, _| _ = g.push(Item::Block);
    assert!(folds(Graph::neg, block, Graph::sub));
    assert!(!folds(Graph::load, block, Graph::add));
    assert!(!folds(call, block, Graph::add));
}

#[test]
fn effects_fold_into_a_match_that_keeps_their_order() {
    let graph = graph(|g, [f, q]| {
        let returned = call(g, f);
        let loaded = g.load(returned);
        g.store(q, loaded);
        q
    });
    assert_eq!(Cisc::code(&graph), ["copy_returned(p1, p0)"]);
}

#[test]
fn a_store_at_the_root_does_not_excuse_another_in_between() {
    let graph = graph(|g, [p, q]| {
        let loaded = g.load(p);
        g.store(p, q);
        g.store(q, loaded);
        q
    });
    assert_eq!(Cisc::code(&graph), ["Load(p0)", "Store(p0, p1)", "Store(p1, Load(p0))"]);
}

#[test]
fn a_pure_node_does_not_pass_an_overwrite_of_its_input_or_of_an_alias() {
    let through_a_view = |g: &mut Graph, p| {
        let view = g.view(p);
        g.bump(view);
    };
    let declared = |g: &mut Graph, p| {
        call(g, p);
        g.overwritten.push(p);
    };
    assert!(folds(Graph::neg, |g, p| _ = call(g, p), Graph::sub));
    assert!(!folds(Graph::neg, |g, p| _ = g.bump(p), Graph::sub));
    assert!(!folds(Graph::neg, through_a_view, Graph::sub));
    assert!(!folds(Graph::neg, declared, Graph::sub));
    let of_a_view = |g: &mut Graph, p| {
        let view = g.view(p);
        g.neg(view)
    };
    assert!(!folds(of_a_view, |g, p| _ = g.bump(p), Graph::sub));
}

#[test]
fn a_node_stays_before_the_end_of_its_ordering_edge() {
    let ordered = |g: &mut Graph, p| {
        let edge = (g.last(), call(g, p));
        g.orderings.push(edge);
    };
    assert!(folds(Graph::neg, |_, _| {}, Graph::sub));
    assert!(!folds(Graph::neg, ordered, Graph::sub));
}

#[test]
fn a_node_does_not_fold_into_a_region() {
    assert!(folds(Graph::neg, |_, _| {}, Graph::sub));
    let graph = graph(|g, [x, y]| {
        let negated = g.neg(x);
        g.push(Item::BeginRegion);
        let difference = g.sub(negated, y);
        g.store(x, difference);
        g.push(Item::EndRegion);
        g.repeat(y)
    });
    for strategy in [Strategy::Greedy, Strategy::Cheapest] {
        assert_eq!(Cisc::lower_by(strategy, &graph).0[..2], ["Neg(p0)", "Sub(Neg(p0), p1)"]);
    }
}

#[test]
fn nothing_is_emitted_between_a_compare_and_its_select() {
    let graph = graph(|g, [a, b, x, y, z]| {
        let (less, sum) = (g.compare(Cond::Divides, a, b), g.add(x, y));
        g.select(less, sum, z)
    });
    assert_eq!(Cisc::code(&graph), ["Add(p2, p3)", "cmp(p0, p1)", "cmov(Add(p2, p3), p4)"]);
}
