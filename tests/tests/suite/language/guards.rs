//! What guards see and bind, and when they run.

use std::cell::Cell;
use std::rc::Rc;

use match_runtime::{Backend, Handle, Ir, Strategy, match_backend, match_rule, match_rules};
use match_tests::toy::*;

use crate::support::{graph, plus};

#[derive(Default)]
struct Guarded {
    has_shifts: bool,
    guards_run: Cell<usize>,
    /// Each binding holds a clone.
    bindings: Rc<()>,
}

#[match_backend]
impl Backend for Guarded {
    type Ir = Graph;
    type Value = String;

    fn parameter(&mut self, _: &Graph, id: Id) -> Option<String> {
        Some(format!("p{}", id.place))
    }
}

/// It is not `Clone`, so it must be moved from the guard to the method.
struct Ticket(usize, #[expect(dead_code, reason = "only its count is read")] Rc<()>);

#[match_rules]
impl Guarded {
    fn ticket(&self) -> Option<Ticket> {
        self.guards_run.update(|count| count + 1);
        Some(Ticket(self.guards_run.get(), self.bindings.clone()))
    }

    #[match_rule("(Add _ Const)", when = let Some(ticket) = self.ticket())]
    fn ticketed(&mut self, ticket: Ticket) -> String {
        format!("ticket {}", ticket.0)
    }

    #[match_rule(
        "(Mul _ Const=k)",
        when = self.has_shifts
            && let Ok(factor) = u64::try_from(k.value)
            && factor.is_power_of_two()
            && let (amount, _) = (factor.ilog2(), ())
    )]
    fn shift(&mut self, amount: u32, factor: u64) -> String {
        format!("{factor} is 1 << {amount}")
    }

    #[match_rule("(Mul _ _)")]
    fn multiply(&mut self) -> String {
        "multiply".to_owned()
    }

    #[match_rule("(Neg x)", when = let Some(Op::Zip { left, .. }) = graph.node(*x))]
    fn borrowing(&mut self, left: &[Id], x: Handle<Id>, root: Id, graph: &Graph) -> String {
        format!("{left:?} of {:?} for {root:?} among {}", x.id(), graph.items.len())
    }

    #[match_rule("(Cmp=test _ Const)", when = test.cond == Cond::Gt || test.cond == Cond::Eq)]
    fn at_least(&mut self, test: &CmpNode) -> String {
        format!("{:?} {:?} {:?}", test.x, test.cond, test.y)
    }
}

fn lower(backend: &mut Guarded, graph: &Graph) -> String {
    Guarded::rules().unwrap().lower(graph, backend).unwrap().concat()
}

#[test]
fn a_guard_runs_once_and_its_binding_moves_to_the_method() {
    let mut backend = Guarded::default();
    assert_eq!(lower(&mut backend, &plus(1)), "ticket 1");
    assert_eq!(lower(&mut backend, &plus(1)), "ticket 2");
    assert_eq!(backend.guards_run.get(), 2);
}

#[test]
fn emitting_runs_no_guard_and_no_binding_outlives_its_cover() {
    let (mut backend, graph) = (Guarded::default(), plus(1));
    for strategy in [Strategy::Greedy, Strategy::Cheapest] {
        let rules = Guarded::rules().unwrap().with_strategy(strategy);
        drop(rules.select(&graph, &backend).unwrap());
        assert_eq!(Rc::strong_count(&backend.bindings), 1);
        let cover = rules.select(&graph, &backend).unwrap();
        let guards_run = backend.guards_run.get();
        cover.emit(&mut backend).unwrap();
        assert_eq!(
            (backend.guards_run.get(), Rc::strong_count(&backend.bindings)),
            (guards_run, 1)
        );
    }
}

#[test]
fn one_shape_gets_another_rule_when_the_data_or_the_backend_differ() {
    let times = |(value, has_shifts)| {
        let graph = graph(|g, [x]| {
            let k = g.int(value);
            g.mul(k, x)
        });
        lower(&mut Guarded { has_shifts, ..Guarded::default() }, &graph)
    };
    let cases = [(8, true), (8, false), (6, true), (-8, true), (2, true)];
    assert_eq!(
        cases.map(times),
        ["8 is 1 << 3", "multiply", "multiply", "multiply", "2 is 1 << 1"]
    );
}

#[test]
fn a_binding_may_borrow_the_graph_and_a_handle_lowers_nothing() {
    // No rule covers `Zip`, so lowering it would fail.
    let graph = graph(|g, [x, y]| {
        let zip = g.zip(vec![y, x], Vec::new());
        g.neg(zip)
    });
    assert_eq!(lower(&mut Guarded::default(), &graph), "[%1, %0] of %2 for %3 among 4");
}

#[test]
fn a_guard_and_its_method_see_the_mirrored_node() {
    let graph = graph(|g, [x]| {
        let k = g.int(5);
        g.compare(Cond::Lt, k, x)
    });
    assert_eq!(lower(&mut Guarded::default(), &graph), "%0 Gt %1");
}
