//! `explain` and `check` judge rewrites as the rewriter does.

use graph_ir::nodes::*;
use graph_ir::{Builder, Graph, NodeId, Type};
use match_runtime::{Backend, Outcome, match_backend, match_rule, match_rules};

struct Peephole;

#[match_backend(rewrites)]
impl Backend for Peephole {
    type Ir = Graph;
    type Value = NodeId;
}

#[match_rules]
impl Peephole {
    #[match_rule("(Sub (Add x y) y)")]
    fn cancel(&mut self, x: NodeId) -> NodeId {
        x
    }

    #[match_rule("(Xor (Xor=inner x y) y)", when = graph.use_count(inner_id) == 1)]
    fn cancel_unshared(&mut self, x: NodeId) -> NodeId {
        x
    }

    #[match_rule("(Or Load=l l)")]
    fn either(&mut self, l_id: NodeId) -> NodeId {
        l_id
    }

    #[match_rule("(And x Const{ty: Type::I32, value: 0xffff_ffff})")]
    fn mask(&mut self, x: NodeId) -> NodeId {
        x
    }

    #[match_rule("(Mul x Const=k)", priority = 1)]
    fn by_one(&mut self, root_id: NodeId, x: NodeId, k: &ConstNode) -> NodeId {
        if k.value == 1 { x } else { root_id }
    }

    #[match_rule("(Mul _ Const{value: 0}=k)")]
    fn by_zero(&mut self, k_id: NodeId) -> NodeId {
        k_id
    }
}

/// The account of the first result that `build` gives, and the rules that then fire.
fn explain_then_rewrite<const N: usize>(
    build: impl Fn(&mut Builder, [NodeId; 2]) -> [NodeId; N],
) -> (Outcome, String, Vec<&'static str>) {
    let mut g = Builder::new();
    let parameters = g.parameters([Type::I32; 2]);
    let results = build(&mut g, parameters);
    let (rules, mut graph) = (Peephole::rules().unwrap(), g.finish(results).unwrap());
    let why = rules.explain(&graph, &Peephole, results[0]).unwrap();
    let fired = rules.rewrite(&mut graph, &mut Peephole).unwrap();
    let fired = fired.counts().filter(|&(_, count)| count > 0).map(|(rule, _)| rule.method());
    (why.trials().next().unwrap().outcome(), why.to_string(), fired.collect())
}

#[test]
fn a_rewrite_looks_through_a_shared_pure_node() {
    let (outcome, text, fired) = explain_then_rewrite(|g, [x, y]| {
        let sum = g.add(x, y);
        [g.sub(sum, y), sum]
    });
    assert_eq!((outcome, fired), (Outcome::Won, vec!["cancel"]));
    assert!(text.starts_with("Sub %3 is rewritten by `cancel`\n"), "{text}");
}

#[test]
fn a_guard_on_a_shared_node_is_named() {
    let (outcome, text, fired) = explain_then_rewrite(|g, [x, y]| {
        let inner = g.xor(x, y);
        [g.xor(inner, y), inner]
    });
    assert_eq!((outcome, fired), (Outcome::Guard, vec![]));
    assert!(text.starts_with("no rule rewrites Xor %3\n"), "{text}");
}

#[test]
fn a_read_with_several_uses_is_not_covered() {
    let (outcome, text, fired) = explain_then_rewrite(|g, [p, _]| {
        let load = g.load(Type::I32, p);
        [g.or(load, load)]
    });
    assert_eq!((outcome, fired), (Outcome::Shared, vec![]), "{text}");
}

#[test]
fn a_failed_field_pattern_shows_the_values() {
    let (outcome, text, fired) = explain_then_rewrite(|g, [x, _]| {
        let mask = g.int(Type::I32, 0xffff_ffff);
        [g.and(x, mask)]
    });
    assert_eq!((outcome, fired), (Outcome::Mismatch, vec![]));
    assert!(text.contains("Const %2, {ty: I32, value: -1}, do not match"), "{text}");
}

#[test]
fn a_rule_that_may_decline_is_not_certain_and_shadows_nothing() {
    let (_, text, fired) = explain_then_rewrite(|g, [x, _]| {
        let zero = g.int(Type::I32, 0);
        [g.mul(x, zero)]
    });
    assert_eq!(fired, ["by_zero"]);
    assert!(text.contains("`by_one`, unless that returns its root"), "{text}");
    let findings = Peephole::rules().unwrap().check();
    assert!(findings.is_empty(), "{findings}");
}
