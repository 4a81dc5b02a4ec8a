//! `&`, which looks without covering.

use match_runtime::{Operand, match_pattern, match_rule, match_rules};
use match_tests::toy::*;

use crate::support::{Logging, backend, graph};

backend!(Printer);

struct Source(String);

impl<B> Operand<B> for Source {}

#[match_pattern("(&Load=x | &(Cmp=x _ _))", inputs(x))]
fn unsigned(_: &Graph) {}

#[match_rules]
impl Printer {
    #[match_rule("(Neg x)")]
    fn negate(&mut self, x: String) -> String {
        self.emit(format!("neg {x}"))
    }

    #[match_rule("(Neg (@unsigned x))")]
    fn negate_unsigned(&mut self, x: String) -> String {
        self.emit(format!("neg unsigned {x}"))
    }

    #[match_rule("(Sub &(Mul x Const) y)")]
    fn through(&mut self, x: Source, y: String) -> String {
        self.emit(format!("through {}, {y}", x.0))
    }

    #[match_rule("(Select &Load=l Load=l _)")]
    fn twice(&mut self, l_x: Source) -> String {
        self.emit(format!("twice {}", l_x.0))
    }

    #[match_rule("x")]
    fn register(&mut self, x: String) -> Source {
        Source(x)
    }

    #[match_rule("(Load p)")]
    fn memory(&mut self, p: String) -> Source {
        Source(format!("[{p}]"))
    }

    #[match_rule("(Mul (Load p) Const)")]
    fn scale_memory(&mut self, p: String) -> String {
        self.emit(format!("scale [{p}]"))
    }

    #[match_rule("(Add (Mul x Const) y)", duplicate)]
    fn scale_and_add(&mut self, x: String, y: String) -> String {
        self.emit(format!("scale {x} and add {y}"))
    }
}

#[test]
fn a_looked_at_node_may_have_other_users_and_a_write_after_it() {
    let graph = graph(|g, [p]| {
        let loaded = g.load(p);
        g.store(p, loaded);
        g.neg(loaded)
    });
    assert_eq!(Printer::code(&graph), ["Load(p0)", "Store(p0, Load(p0))", "neg unsigned Load(p0)"]);
    let rules = Printer::rules().unwrap();
    let text = rules.explain(&graph, &Printer::default(), graph.last()).unwrap().to_string();
    assert!(text.contains("`negate_unsigned` covers as many nodes and looks at more"), "{text}");
    assert!(rules.to_string().contains("expansion 1: (Neg &(Cmp=x _ _))"), "{rules}");
    assert!(rules.check().is_empty(), "{}", rules.check());
}

/// `m = Load p * 3`, which is an output, and then `last(m, c)`.
fn with_a_shared_product(last: fn(&mut Graph, Id, Id) -> Id) -> Graph {
    graph(|g, [p, c]| {
        let (loaded, k) = (g.load(p), g.int(3));
        let product = g.mul(loaded, k);
        g.outputs.push(product);
        last(g, product, c)
    })
}

#[test]
fn a_load_beneath_a_copied_or_looked_at_node_runs_once() {
    let alone = ["Load(p0)", "Mul(Load(p0), Const)"];
    let copied = Printer::code(&with_a_shared_product(Graph::add));
    assert_eq!(copied, [alone[0], alone[1], "scale Load(p0) and add p1"]);
    let looked_at = Printer::code(&with_a_shared_product(Graph::sub));
    assert_eq!(looked_at, [alone[0], alone[1], "through Load(p0), p1"]);
}

#[test]
fn what_is_only_looked_at_is_not_lowered() {
    let mut graph = with_a_shared_product(Graph::sub);
    graph.outputs.remove(0);
    assert_eq!(Printer::code(&graph), ["Load(p0)", "through Load(p0), p1"]);
}

#[test]
fn a_node_that_is_looked_at_and_covered_is_covered() {
    let graph = graph(|g, [p]| {
        let pointer = g.load(p);
        let loaded = g.load(pointer);
        g.select(loaded, loaded, p)
    });
    assert_eq!(Printer::code(&graph), ["twice [p0]"]);
}

#[test]
fn nothing_is_read_through_a_value_that_is_overwritten() {
    let graph = graph(|g, [x, y]| {
        let k = g.int(3);
        let product = g.mul(x, k);
        g.bump(x);
        g.sub(product, y)
    });
    assert_eq!(Printer::code(&graph).last().unwrap(), "Sub(Mul(p0, Const), p1)");
    let text = Printer::rules()
        .unwrap()
        .explain(&graph, &Printer::default(), graph.last())
        .unwrap()
        .to_string();
    assert!(
        text.contains("it would look at Mul %3, whose value or input is overwritten"),
        "{text}"
    );
}

mod tokens {
    use match_runtime::{RuleSetError, match_pattern, match_rule, matchable_node};

    use crate::support::{List, Logging, backend};

    #[matchable_node(id = usize)]
    enum Op {
        #[node(writes)]
        Start,
        Input,
        #[node(writes, inputs(memory, address, value), ordering(memory))]
        Store {
            memory: usize,
            address: usize,
            value: usize,
        },
        #[node(reads, inputs(memory, address), ordering(memory))]
        Load {
            memory: usize,
            address: usize,
        },
    }

    backend!(Forwarder, List<Op>);
    backend!(Covering, List<Op>);
    backend!(Taking, List<Op>);

    #[match_rule("(Load &(Store _ p v) p)")]
    fn forward(_: &mut Forwarder, v: String) -> String {
        format!("forwarded {v}")
    }

    #[match_rule("(Store _ p v)")]
    fn store(backend: &mut Forwarder, p: String, v: String) {
        backend.emit(format!("[{p}] = {v}"));
    }

    #[match_rule("(Load memory p)")]
    fn load(_: &mut Forwarder, p: String, memory_id: usize) -> String {
        format!("[{p}] after {memory_id}")
    }

    #[match_pattern("(Store _ p v)", inputs(p, v))]
    fn stored(_: &List<Op>) {}

    #[match_rule("(Load (@stored p v) p)")]
    fn covering(_: &mut Covering, v: String) -> String {
        v
    }

    #[match_rule("(Load memory _)")]
    fn taking(_: &mut Taking, memory: String) -> String {
        memory
    }

    #[test]
    fn a_stored_value_is_forwarded_through_an_ordering_input() {
        for (address, value) in [(1, "forwarded Input"), (2, "[Input] after 3")] {
            let store = Op::Store { memory: 0, address: 1, value: 2 };
            let graph =
                List(vec![Op::Start, Op::Input, Op::Input, store, Op::Load { memory: 3, address }]);
            let (code, outputs) = Forwarder::lower_by(Default::default(), &graph);
            assert_eq!((code, outputs), (vec!["[Input] = Input".into()], vec![value.into()]));
        }
    }

    #[test]
    fn an_ordering_input_is_neither_covered_nor_lowered() {
        for (error, fix) in
            [(Covering::rules().err(), "put `&`"), (Taking::rules().err(), "take its id")]
        {
            assert!(
                matches!(error, Some(RuleSetError::BadRule { cause, .. }) if cause.contains(fix))
            );
        }
    }
}
