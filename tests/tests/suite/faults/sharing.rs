//! Folds that would lose a value that something else needs, or run an effect twice.

use match_runtime::{Operand, Strategy, match_rule, match_rules};
use match_tests::toy::*;

use crate::support::{Logging, backend, graph, multiply_add};

backend!(Eager);

struct Address(String);
struct Memory(String);
impl<B> Operand<B> for Address {}
impl<B> Operand<B> for Memory {}

#[match_rules]
impl Eager {
    #[match_rule("(Add (Load p) x)")]
    fn add_memory(&mut self, p: String, x: String) -> String {
        self.emit(format!("add_memory({p}, {x})"))
    }

    #[match_rule("(Add (Mul a b) c)")]
    fn madd(&mut self, a: String, b: String, c: String) -> String {
        self.emit(format!("madd({a}, {b}, {c})"))
    }

    #[match_rule("(Select (Cmp (Load p) x) _ _)", duplicate)]
    fn select_memory(&mut self, p: String, x: String) -> String {
        self.emit(format!("select_memory({p}, {x})"))
    }

    #[match_rule("(Select (Cmp a b) _ _)", duplicate)]
    fn select(&mut self, a: String, b: String) -> String {
        self.emit(format!("select({a}, {b})"))
    }

    #[match_rule("(Cmp (Load p) x)")]
    fn compare_memory(&mut self, p: String, x: String) -> String {
        self.emit(format!("compare_memory({p}, {x})"))
    }

    #[match_rule("(Neg (DivRem x y))")]
    fn negated_quotient(&mut self, x: String, y: String) -> String {
        self.emit(format!("negated_quotient({x}, {y})"))
    }

    #[match_rule("(Length (Load=l p))")]
    fn covers_and_takes(&mut self, l: String, p: String) -> String {
        self.emit(format!("covers_and_takes({l}, {p})"))
    }

    #[match_rule("(View (Neg=n (Load p)))", duplicate)]
    fn copies_and_takes(&mut self, n: String, p: String) -> String {
        self.emit(format!("copies_and_takes({n}, {p})"))
    }

    #[match_rule("(Sub x y)")]
    fn two_memories(&mut self, x: Memory, y: Memory) -> String {
        self.emit(format!("two_memories({}, {})", x.0, y.0))
    }

    #[match_rule("(Load p)")]
    fn memory(&mut self, p: String) -> Memory {
        Memory(format!("[{p}]"))
    }

    #[match_rule("(Store at (Add (Load at) x))")]
    fn add_to_memory(&mut self, at: Address, x: String) {
        self.emit(format!("add_to_memory({}, {x})", at.0));
    }

    #[match_rule("(Add base index)")]
    fn indexed(&mut self, base: String, index: String) -> Address {
        Address(self.emit(format!("[{base} + {index}]")))
    }

    #[match_rule("base")]
    fn base(&mut self, base: String) -> Address {
        Address(format!("[{base}]"))
    }
}

fn assert_loads_once(graph: &Graph) {
    for strategy in [Strategy::Greedy, Strategy::Cheapest] {
        let (code, _) = Eager::lower_by(strategy, graph);
        assert_eq!(code[0], "Load(p0)", "{code:?}");
        // A rule that folds the load takes its address.
        let folds = |line: &&String| line.replace("Load(p0)", "").contains("p0");
        assert_eq!(code.iter().find(folds), None);
    }
}

#[test]
fn a_load_beneath_a_shared_compare_is_emitted_once() {
    let program = |selects: usize| {
        let (mut g, [p, x, a, b]) = Graph::with_parameters();
        let loaded = g.load(p);
        let compared = g.compare(Cond::Lt, loaded, x);
        g.outputs = (0..selects).map(|_| g.select(compared, a, b)).collect();
        g
    };
    assert_eq!(Eager::code(&program(1)), ["select_memory(p0, p1)"]);
    let code = ["Load(p0)", "select(Load(p0), p1)", "select(Load(p0), p1)"];
    assert_eq!(Eager::code(&program(2)), code);
    assert_loads_once(&program(2));
}

#[test]
fn a_load_that_a_copy_of_its_user_takes_does_not_fold_into_the_original() {
    let mut graph = graph(|g, [p, x]| {
        let loaded = g.load(p);
        g.compare(Cond::Lt, loaded, x)
    });
    assert_eq!(Eager::code(&graph), ["compare_memory(p0, p1)"]);
    let selected = graph.select(graph.last(), Id::at(1), Id::at(1));
    graph.outputs.push(selected);
    assert_loads_once(&graph);
}

#[test]
fn a_load_that_is_both_inputs_does_not_fold() {
    let graph = graph(|g, [p]| {
        let loaded = g.load(p);
        g.add(loaded, loaded)
    });
    assert_eq!(Eager::code(&graph), ["Load(p0)", "Add(Load(p0), Load(p0))"]);
    assert_loads_once(&graph);
}

#[test]
fn a_load_that_the_other_input_needs_does_not_fold() {
    assert_loads_once(&graph(|g, [p]| {
        let loaded = g.load(p);
        let negated = g.neg(loaded);
        g.add(loaded, negated)
    }));
}

#[test]
fn a_load_whose_value_the_method_takes_does_not_fold() {
    assert_loads_once(&graph(|g, [p]| {
        let loaded = g.load(p);
        g.length(loaded)
    }));
}

#[test]
fn a_load_beneath_a_node_whose_value_the_method_takes_does_not_fold() {
    assert_loads_once(&graph(|g, [p]| {
        let loaded = g.load(p);
        let negated = g.neg(loaded);
        g.view(negated)
    }));
}

#[test]
fn a_load_does_not_fold_into_two_operands() {
    let program = |is_shared: bool| {
        graph(|g, [p, q]| {
            let first = g.load(p);
            let second = if is_shared { first } else { g.load(q) };
            g.sub(first, second)
        })
    };
    assert_eq!(Eager::code(&program(false)), ["two_memories([p0], [p1])"]);
    assert_loads_once(&program(true));
}

#[test]
fn an_inner_node_that_is_a_graph_result_survives() {
    let mut graph = multiply_add();
    assert_eq!(Eager::code(&graph), ["madd(p0, p1, p2)"]);
    graph.outputs.push(Id::at(3));
    assert_eq!(Eager::code(&graph), ["Mul(p0, p1)", "Add(Mul(p0, p1), p2)"]);
    assert_eq!(Eager::outputs(&graph), "Add(Mul(p0, p1), p2); Mul(p0, p1)");
}

#[test]
fn a_pure_node_is_not_copied_unless_the_rule_says_so() {
    let mut graph = multiply_add();
    let second = graph.add(Id::at(3), Id::at(0));
    graph.outputs.push(second);
    for strategy in [Strategy::Greedy, Strategy::Cheapest] {
        let code = ["Mul(p0, p1)", "Add(Mul(p0, p1), p2)", "Add(Mul(p0, p1), p0)"];
        assert_eq!(Eager::lower_by(strategy, &graph).0, code);
    }
}

#[test]
fn a_dead_user_does_not_prevent_a_fold() {
    let mut graph = multiply_add();
    graph.neg(Id::at(3));
    assert_eq!(Eager::code(&graph), ["madd(p0, p1, p2)"]);
}

#[test]
fn a_node_whose_second_result_is_used_elsewhere_does_not_fold() {
    let mut graph = graph(|g, [x, y]| {
        let quotient = g.div_rem(x, y);
        g.neg(quotient)
    });
    assert_eq!(Eager::code(&graph), ["negated_quotient(p0, p1)"]);
    graph.store(Id::at(0), Id::at(2).second());
    let code = ["DivRem(p0, p1)", "Neg(DivRem(p0, p1))", "Store(p0, DivRem(p0, p1).1)"];
    assert_eq!(Eager::code(&graph), code);
}

#[test]
fn a_read_modify_write_builds_its_address_once() {
    let mut graph = graph(|g, [base, index, x]| {
        let at = g.add(base, index);
        let old = g.load(at);
        let new = g.add(old, x);
        g.store(at, new);
        x
    });
    assert_eq!(Eager::code(&graph), ["[p0 + p1]", "add_to_memory([p0 + p1], p2)"]);
    graph.outputs.push(Id::at(3));
    assert_eq!(Eager::code(&graph), ["Add(p0, p1)", "add_to_memory([Add(p0, p1)], p2)"]);
}
