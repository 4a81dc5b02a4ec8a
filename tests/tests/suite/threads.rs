//! One rule set serves many lowerings at once.

use std::panic::catch_unwind;
use std::rc::Rc;
use std::sync::Barrier;

use match_runtime::{Backend, RuleSet, match_backend, match_rule, match_rules};
use match_tests::toy::*;

use crate::support::{graph, plus};

/// Neither it nor its values may leave their thread, but its rules may.
struct Local(Rc<i64>);

#[match_backend]
impl Backend for Local {
    type Ir = Graph;
    type Value = Rc<i64>;

    fn parameter(&mut self, _: &Graph, _: Id) -> Option<Rc<i64>> {
        Some(self.0.clone())
    }
}

#[match_rules]
impl Local {
    #[match_rule("(Add x Const=k)", when = let value = k.value.checked_abs().unwrap())]
    fn add(&mut self, x: Rc<i64>, value: i64) -> Rc<i64> {
        Rc::new(*x + value)
    }

    #[match_rule("(Neg x)", when = let added = evaluate(Self::rules().unwrap(), &plus(1), 10))]
    fn lowers_other_graphs(&mut self, x: Rc<i64>, added: i64) -> Rc<i64> {
        Rc::new(evaluate(Self::rules().unwrap(), &plus(added), *x))
    }
}

fn evaluate(rules: RuleSet<Local>, graph: &Graph, argument: i64) -> i64 {
    *rules.lower(graph, &mut Local(Rc::new(argument))).unwrap()[0]
}

#[test]
fn threads_share_one_rule_set() {
    let start = Barrier::new(4);
    let run = |thread: i64| {
        start.wait();
        let rules = Local::rules().unwrap();
        for length in 0..60 {
            let graph = graph(|g, [x]| {
                let k = g.int(thread);
                (0..length).fold(x, |sum, _| g.add(k, sum))
            });
            assert_eq!(evaluate(rules, &graph, 5), 5 + length * thread);
        }
        rules
    };
    let sets = std::thread::scope(|scope| {
        [1, 2, 3, 4].map(|thread| scope.spawn(move || run(thread))).map(|t| t.join().unwrap())
    });
    let first_rules = sets.map(|rules| std::ptr::from_ref(rules.iter().next().unwrap()));
    assert_eq!(first_rules, [first_rules[0]; 4], "the rules were built more than once");
}

#[test]
fn a_guard_and_a_method_may_lower_another_graph() {
    let graph = graph(|g, [x]| g.neg(x));
    assert_eq!(evaluate(Local::rules().unwrap(), &graph, 100), 111);
}

#[test]
fn covers_may_be_emitted_in_another_order_than_they_were_selected() {
    let (rules, mut backend) = (Local::rules().unwrap(), Local(Rc::new(0)));
    let graphs = [1, 2, 3].map(plus);
    let covers = graphs.each_ref().map(|graph| rules.select(graph, &backend).unwrap());
    assert!(
        covers.into_iter().rev().map(|cover| *cover.emit(&mut backend).unwrap()[0]).eq([3, 2, 1])
    );
}

#[test]
fn a_guard_that_panics_leaves_the_rule_set_usable() {
    assert!(catch_unwind(|| evaluate(Local::rules().unwrap(), &plus(i64::MIN), 0)).is_err());
    assert_eq!(evaluate(Local::rules().unwrap(), &plus(2), 1), 3);
}
