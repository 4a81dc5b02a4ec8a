//! Alternatives, named patterns and looks in rewrites.

use graph_ir::nodes::*;
use graph_ir::{Builder, Graph, NodeId, Type};
use match_runtime::{Backend, Patch, match_backend, match_pattern, match_rule, match_rules};

struct Peephole;

#[match_backend(rewrites)]
impl Backend for Peephole {
    type Ir = Graph;
    type Value = NodeId;
}

#[match_pattern("(Bitcast? (Bitcast? (Mul x Const=k)))", inputs(x), when = k.value > 0)]
fn scaled(_: &Graph, k: NodeId) -> NodeId {
    k
}

#[match_rules]
impl Peephole {
    #[match_rule("(Add (@scaled=a x) (@scaled=b x))", exclusive)]
    fn factor(
        &mut self,
        root: &AddNode,
        x: NodeId,
        a: NodeId,
        b: NodeId,
        patch: &mut Patch<Graph>,
    ) -> NodeId {
        let y = patch.add(AddNode { x: a, y: b, ..*root });
        patch.add(MulNode { ty: root.ty, x, y })
    }

    #[match_rule("((Sub &(Add x y) y) | (Xor &(Xor x y) y))", exclusive)]
    fn cancel(&mut self, x: NodeId) -> NodeId {
        x
    }

    #[match_rule("(And &Load{width: Width::W8, signed: false}=x Const{value: 255})")]
    fn mask(&mut self, x: NodeId) -> NodeId {
        x
    }
}

/// The rules that fired, each with its count, and the rewritten graph.
fn rewrite<const N: usize>(
    build: impl Fn(&mut Builder, [NodeId; 2]) -> [NodeId; N],
) -> (Vec<(&'static str, u64)>, Graph) {
    let mut g = Builder::new();
    let parameters = g.parameters([Type::I64; 2]);
    let outputs = build(&mut g, parameters);
    let mut graph = g.finish(outputs).unwrap();
    let fired = Peephole::rules().unwrap().rewrite(&mut graph, &mut Peephole).unwrap();
    let counts = fired.counts().filter(|&(_, count)| count > 0);
    (counts.map(|(rule, count)| (rule.method(), count)).collect(), graph)
}

#[test]
fn two_uses_of_a_named_pattern_share_an_input() {
    let sum = |g: &mut Builder, x| {
        let [a, b] = [3, 5].map(|value| g.int(Type::I64, value));
        let (first, second) = (g.mul(x, a), g.mul(b, x));
        let cast = g.push(BitcastNode { ty: Type::F64, x: second });
        let cast = g.push(BitcastNode { ty: Type::I64, x: cast });
        [g.add(first, cast), second]
    };
    let (fired, graph) = rewrite(|g, [x, _]| [sum(g, x)[0]]);
    assert_eq!(fired, [("factor", 1)]);
    assert!(!graph.to_string().contains("Bitcast"), "{graph}");
    assert_eq!(rewrite(|g, [x, _]| sum(g, x)).0, []);
}

#[test]
fn exclusive_leaves_out_what_is_looked_at() {
    let (fired, _) = rewrite(|g, [x, y]| {
        let sum = g.add(x, y);
        [g.sub(sum, y), sum]
    });
    assert_eq!(fired, [("cancel", 1)]);
}

#[test]
fn a_looked_at_load_stays_before_a_store() {
    let (fired, graph) = rewrite(|g, [p, q]| {
        let byte = g.push(LoadNode {
            ty: Type::I64,
            width: Width::W8,
            signed: false,
            offset: 0,
            address: p,
        });
        g.store(q, byte);
        let mask = g.int(Type::I64, 255);
        [g.and(byte, mask)]
    });
    assert_eq!(fired, [("mask", 1)]);
    let text = graph.to_string();
    assert!(text.find("Load").unwrap() < text.find("Store").unwrap(), "{text}");
}
