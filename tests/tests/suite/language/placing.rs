//! Matches with a place of their own: `provides`, several roots and `at`.

use match_runtime::{Backend, Patch, Strategy, build, match_backend, match_rule, match_rules};
use match_tests::toy::*;

use crate::support::{Logging, backend, graph};

backend!(Placer);

#[match_rules]
impl Placer {
    /// The calls stand for a division and a remainder, which may trap.
    #[match_rule("[(Call x Const{value: 0}) (Call x Const{value: 1})]")]
    fn quotient_and_remainder(&mut self, x: String) -> (String, String) {
        self.emit(format!("divide({x})"));
        ("quotient".into(), "remainder".into())
    }

    #[match_rule("[(Neg x) (Length x)]")]
    fn both(&mut self, x: String) -> (String, String) {
        self.emit(format!("both({x})"));
        ("neg".into(), "length".into())
    }

    #[match_rule("(Sub (Add=sum x y) z)", provides(sum))]
    fn keep_sum(&mut self, x: String, y: String, z: String) -> (String, String) {
        self.emit(format!("keep_sum({x}, {y}, {z})"));
        ("difference".into(), "sum".into())
    }

    #[match_rule("(Add (Load=l p) x)", at = l)]
    fn add_early(&mut self, p: String, x: String) -> String {
        self.emit(format!("add_early({p}, {x})"))
    }

    #[match_rule("(Add (Mul a b) c)", duplicate)]
    fn madd(&mut self, a: String, b: String, c: String) -> String {
        self.emit(format!("madd({a}, {b}, {c})"))
    }

    #[match_rule("(Mul (Load=l p) k)", at = l)]
    #[match_rule("(Mul (Load p) k)")]
    fn multiply_memory(&mut self, p: String, k: String) -> String {
        self.emit(format!("multiply_memory({p}, {k})"))
    }
}

fn why(graph: &Graph, node: Id) -> String {
    Placer::rules().unwrap().explain(graph, &Placer::default(), node).unwrap().to_string()
}

#[test]
fn a_provided_value_reaches_its_other_users_wherever_they_stand() {
    let graph = graph(|g, [x, y, z]| {
        let sum = g.add(x, y);
        g.store(x, sum);
        let difference = g.sub(sum, z);
        g.mul(difference, sum)
    });
    for strategy in [Strategy::Greedy, Strategy::Cheapest] {
        let code = Placer::lower_by(strategy, &graph).0;
        assert_eq!(code, ["keep_sum(p0, p1, p2)", "Store(p0, sum)", "Mul(difference, sum)"]);
    }
    assert!(
        why(&graph, Id::at(3)).contains("is lowered together with Sub %5"),
        "{}",
        why(&graph, Id::at(3))
    );
}

#[test]
fn a_match_does_not_take_what_needs_the_value_that_it_provides() {
    let graph = graph(|g, [x, y]| {
        let sum = g.add(x, y);
        let user = g.neg(sum);
        g.sub(sum, user)
    });
    assert!(Placer::code(&graph).iter().all(|line| !line.contains("keep_sum")));
    assert!(why(&graph, graph.last()).contains("it has no place"), "{}", why(&graph, graph.last()));
}

#[test]
fn pure_roots_match_in_either_order_and_across_a_write() {
    for is_reversed in [false, true] {
        let graph = graph(|g, [x]| {
            let first = if is_reversed { g.length(x) } else { g.neg(x) };
            g.store(x, first);
            let second = if is_reversed { g.neg(x) } else { g.length(x) };
            g.mul(first, second)
        });
        let [first, second] = if is_reversed { ["length", "neg"] } else { ["neg", "length"] };
        let (store, product) = (format!("Store(p0, {first})"), format!("Mul({first}, {second})"));
        assert_eq!(Placer::code(&graph), ["both(p0)", &store, &product]);
    }
}

/// Two roots that may trap, with something between them.
fn divisions(order: [i64; 2], between: impl FnOnce(&mut Graph)) -> Graph {
    graph(|g, [x]| {
        let [a, b] = order.map(|value| g.int(value));
        let first = g.call(x, vec![a]);
        between(g);
        let second = g.call(x, vec![b]);
        g.mul(first, second)
    })
}

#[test]
fn roots_with_effects_match_only_in_the_order_of_the_pattern_and_side_by_side() {
    let is_joined = |graph: &Graph| Placer::code(graph)[0] == "divide(p0)";
    assert_eq!(
        Placer::code(&divisions([0, 1], |_| {})),
        ["divide(p0)", "Mul(quotient, remainder)"]
    );
    assert!(!is_joined(&divisions([1, 0], |_| {})));
    let code = Placer::code(&divisions([0, 1], |g| _ = g.store(Id::at(0), Id::at(0))));
    assert_eq!(code[..3], ["Call(p0, Const)", "Store(p0, p0)", "Call(p0, Const)"]);
}

#[test]
fn roots_in_two_blocks_are_two_matches() {
    let graph = graph(|g, [x]| {
        let first = g.neg(x);
        g.push(Item::Block);
        let second = g.length(x);
        g.mul(first, second)
    });
    assert_eq!(Placer::code(&graph)[..2], ["Neg(p0)", "Length(p0)"]);
    assert!(why(&graph, Id::at(3)).contains("across the border"), "{}", why(&graph, Id::at(3)));
}

#[test]
fn a_root_is_found_among_very_many_users_of_a_value_in_linear_time() {
    let graph = graph(|g, [x]| {
        for _ in 0..5_000 {
            let pair = [g.neg(x), g.length(x)];
            g.outputs.extend(pair);
        }
        x
    });
    assert_eq!(Placer::code(&graph), ["both(p0)"; 5_000]);
}

#[test]
fn a_match_is_emitted_at_its_read_if_its_other_operand_is_ready() {
    let ready = graph(|g, [p, x]| {
        let loaded = g.load(p);
        g.store(p, x);
        g.add(x, loaded)
    });
    assert_eq!(Placer::code(&ready), ["add_early(p0, p1)", "Store(p0, p1)"]);

    let late = graph(|g, [p, q]| {
        let loaded = g.load(p);
        g.store(p, q);
        let x = g.load(q);
        g.add(loaded, x)
    });
    assert_eq!(Placer::code(&late), ["Load(p0)", "Store(p0, p1)", "add_early(p1, Load(p0))"]);
}

#[test]
fn a_load_beneath_a_duplicated_node_runs_once() {
    let graph = graph(|g, [p, k, c]| {
        let loaded = g.load(p);
        let product = g.mul(loaded, k);
        g.outputs.push(product);
        g.add(product, c)
    });
    assert_eq!(Placer::code(&graph), ["Load(p0)", "Mul(Load(p0), p1)", "madd(Load(p0), p1, p2)"]);
}

#[test]
fn the_listing_shows_roots_provided_values_and_places() {
    let listing = Placer::rules().unwrap().to_string();
    for part in ["[(Neg x) (Length x)]", "provides `sum`", "at `l`"] {
        assert!(listing.contains(part), "{part} is not in\n{listing}");
    }
}

mod overflow {
    use match_runtime::match_rule;
    use match_tests::ssa::{BranchNode, Function, MulOverflowNode, Op, SECOND};

    use crate::support::{Logging, backend};

    backend!(Flags, Function);

    #[match_rule((Branch (MulOverflow.1=product x y)), provides(product))]
    fn jump_on_overflow(flags: &mut Flags, x: String, y: String) -> String {
        flags.emit(format!("jump_on_overflow({x}, {y})"));
        "product".into()
    }

    #[test]
    fn only_a_branch_on_the_flag_is_fused_and_it_stays_last() {
        let code = |test, between: &[Op]| {
            let entry =
                [&[Op::Input(0), Op::MulOverflow(0, 0)], between, &[Op::Branch(test, 1, 1)]];
            Flags::code(&Function::of([(0, entry.concat()), (0, vec![Op::Return(vec![1])])]))
        };
        assert_eq!(code(1 + SECOND, &[]), ["jump_on_overflow(Input, Input)", "Return(product)"]);
        assert_eq!(code(1, &[])[0], "MulOverflow(Input, Input)");
        let user = Op::Store { p: 0, v: 1, memory: 0 };
        assert_eq!(code(1 + SECOND, &[user])[0], "MulOverflow(Input, Input)");
    }
}

mod rewrites {
    use match_tests::ssa::Op::*;
    use match_tests::ssa::{AddNode, Function, Id, MulNode, MulOverflowNode, Op, SECOND};

    use super::{Backend, Patch, build, match_backend, match_rule};

    struct Fuse;

    #[match_backend]
    impl Backend for Fuse {
        type Ir = Function;
        type Value = Id;
    }

    #[match_rule("(Mul (Add=sum x y) y)", provides(sum), exclusive)]
    fn fuse(_: &mut Fuse, x: Id, y: Id, patch: &mut Patch<Function>) -> (Id, Id) {
        let both = build!(patch, (MulOverflow x y));
        (both, both + SECOND)
    }

    fn rewritten(ops: Vec<Op>) -> Vec<Op> {
        let mut function = Function::of([(0, [vec![Input(0), Input(1)], ops].concat())]);
        Fuse::rules().unwrap().rewrite(&mut function, &mut Fuse).unwrap();
        function.live_ops()[2..].iter().copied().cloned().collect()
    }

    #[test]
    fn a_provided_value_is_replaced_for_its_other_users() {
        let ops = rewritten(vec![Add(0, 1), Add(2, 2), Mul(2, 1), Return(vec![3, 4])]);
        assert_eq!(ops, [MulOverflow(0, 1), Add(6 + SECOND, 6 + SECOND), Return(vec![3, 6])]);
    }
}
