//! Each form of pattern has a right rule and a wrong one, which fails only in that form's own case.

use graph_ir::nodes::*;
use graph_ir::{Graph, NodeId};
use match_runtime::{build, match_pattern, match_rule, match_rules};
use match_verify::graph::Ready;
use match_verify::{Report, Verdict};

use crate::wrong::{Patch, bits, int};
use crate::{quick, rewriter};

#[match_pattern("(Shl x Const{value: count})", inputs(x), when = (0..32).contains(&count))]
fn shifted(_: &Graph, count: i64) -> i64 {
    1 << count
}

/// With `wraps`, a shift takes its count modulo the width, as it should.
fn evaluate(graph: &Graph, id: NodeId, values: &[i64], wraps: bool) -> Option<i64> {
    let width = if wraps { bits(graph.type_of(id)?) } else { 64 };
    match (graph.class(id)?.name(), values) {
        ("Sub", &[a, b]) => Some(a.wrapping_sub(b)),
        ("Shl", &[a, b]) => Some(a << b.rem_euclid(width)),
        ("Select", &[test, a, b]) => Some(if test == 0 { b } else { a }),
        _ => None,
    }
}

rewriter!(Forms);

#[match_rules]
impl Forms {
    #[match_rule("((Add x Const{value: 0}) | (Mul x Const{value: 1}))")]
    fn alternatives(&mut self, x: NodeId) -> NodeId {
        x
    }

    #[match_rule("((Add x Const{value: 0}) | (Mul x Const{value: 0}))")]
    fn wrong_alternative(&mut self, x: NodeId) -> NodeId {
        x
    }

    #[match_rule("(FAbs (FNeg? x))")]
    fn optional(&mut self, root: &FAbsNode, x: NodeId, patch: &mut Patch<'_>) -> NodeId {
        patch.add(FAbsNode { x, ..*root })
    }

    #[match_rule("(FNeg (FNeg? x))")]
    fn wrong_without_the_node(&mut self, x: NodeId) -> NodeId {
        x
    }

    #[match_rule("(Sub x Const{ty, value})")]
    fn bindings(
        &mut self,
        x: NodeId,
        ty: graph_ir::Type,
        value: i64,
        patch: &mut Patch<'_>,
    ) -> NodeId {
        let y = int(patch, ty, value.wrapping_neg());
        patch.add(AddNode { ty, x, y })
    }

    /// Its `x` is not that of the named pattern.
    #[match_rule("(Add (@shifted=factor y) x)")]
    fn named(
        &mut self,
        root: &AddNode,
        x: NodeId,
        y: NodeId,
        factor: i64,
        patch: &mut Patch<'_>,
    ) -> NodeId {
        let factor = int(patch, root.ty, factor);
        let y = patch.add(MulNode { ty: root.ty, x: y, y: factor });
        patch.add(AddNode { x, y, ..*root })
    }

    #[match_rule("(DivU (@shifted=factor x) Const=k)", when = k.value == *factor)]
    fn wrong_with_a_named_pattern(&mut self, x: NodeId) -> NodeId {
        x
    }

    #[match_rule("(And &Load{width: Width::W8, signed: false}=x Const{value: 255})")]
    fn looks(&mut self, x: NodeId) -> NodeId {
        x
    }

    /// A store may stand between the old load and the new one.
    #[match_rule("(Extend &Load=load)", when = load.width == root.from && load.width <= Width::of(root.ty))]
    fn wrong_to_load_again(
        &mut self,
        root: &ExtendNode,
        load: &LoadNode,
        patch: &mut Patch<'_>,
    ) -> NodeId {
        patch.add(LoadNode { ty: root.ty, signed: root.signed, ..*load })
    }

    #[match_rule("(Sub (Add x y) x)", phase = 1, exclusive)]
    fn later_phase(&mut self, y: NodeId) -> NodeId {
        y
    }

    #[match_rule("(_ Const{value: all}..)", when = let Some(value) = evaluate(graph, root_id, &all, true))]
    fn any_node(
        &mut self,
        graph: &Graph,
        root_id: NodeId,
        value: i64,
        patch: &mut Patch<'_>,
    ) -> NodeId {
        int(patch, graph.type_of(root_id).unwrap(), value)
    }

    #[match_rule("(_ Const{value: all}..)", when = let Some(value) = evaluate(graph, root_id, &all, false))]
    fn wrong_for_one_class(
        &mut self,
        graph: &Graph,
        root_id: NodeId,
        value: i64,
        patch: &mut Patch<'_>,
    ) -> NodeId {
        self.any_node(graph, root_id, value, patch)
    }

    #[match_rule("(Xor Const{value: all}..)")]
    fn all_inputs(&mut self, root: &XorNode, all: Vec<i64>, patch: &mut Patch<'_>) -> NodeId {
        int(patch, root.ty, all[0] ^ all[1])
    }

    #[match_rule("(Sub (Xor=inner x y) y)", when = uses.count(inner_id) > 1)]
    fn wrong_with_a_second_user(&mut self, x: NodeId) -> NodeId {
        x
    }

    #[match_rule("(Xor x y)")]
    fn wrong_for_equal_leaves(
        &mut self,
        root: &XorNode,
        x: NodeId,
        y: NodeId,
        patch: &mut Patch<'_>,
    ) -> NodeId {
        if x == y { x } else { patch.add(XorNode { x: y, y: x, ..*root }) }
    }
}

rewriter!(Placed);

#[match_rules]
impl Placed {
    #[match_rule("[(DivU x y) (RemU x y)]")]
    fn roots(&mut self, root: &DivUNode, patch: &mut Patch<'_>) -> (NodeId, NodeId) {
        let (DivUNode { ty, x, y }, quotient) = (*root, patch.add(*root));
        (quotient, build!(patch, (Sub{ty} x (Mul{ty} quotient y))))
    }

    /// `MIN % -1` is 0, and `MIN / -1` traps.
    #[match_rule("[(RemS x y) (Add x y)]")]
    fn wrong_root(&mut self, root: &RemSNode, patch: &mut Patch<'_>) -> (NodeId, NodeId) {
        let RemSNode { ty, x, y } = *root;
        (build!(patch, (Sub{ty} x (Mul{ty} (DivS{ty} x y) y))), build!(patch, (Add{ty} x y)))
    }

    #[match_rule("(Sub (Add=sum x y) y)", provides(sum))]
    fn provided(&mut self, sum: &AddNode, x: NodeId, patch: &mut Patch<'_>) -> (NodeId, NodeId) {
        (x, patch.add(*sum))
    }

    #[match_rule("(Sub (Add=sum x y) y)", provides(sum))]
    fn wrong_provided_value(&mut self, x: NodeId) -> (NodeId, NodeId) {
        (x, x)
    }

    #[match_rule("(Sub Load=load y)", at = load)]
    fn early(&mut self, load: &LoadNode, y: NodeId, patch: &mut Patch<'_>) -> NodeId {
        let x = patch.add(*load);
        patch.add(SubNode { ty: load.ty, x, y })
    }

    #[match_rule("(Sub Load=load y)", at = load)]
    fn wrong_early(&mut self, load: &LoadNode, y: NodeId, patch: &mut Patch<'_>) -> NodeId {
        let x = patch.add(*load);
        patch.add(SubNode { ty: load.ty, x: y, y: x })
    }
}

/// Exactly the rules whose names start with "wrong" are, and none is unreached.
pub fn assert_as_named(report: &Report) {
    for rule in report.iter() {
        assert_eq!(rule.verdict() == Verdict::Wrong, rule.method().starts_with("wrong"), "{rule}");
        assert_ne!(rule.verdict(), Verdict::Unreached, "{rule}");
    }
}

#[test]
fn every_expansion_of_a_rewrite_is_verified() {
    assert_as_named(&quick().with_effort(300).rewrites(&Ready, || Forms));
}

#[test]
fn every_value_of_a_match_with_a_place_of_its_own_is_compared() {
    assert_as_named(&quick().with_effort(300).rewrites(&Ready, || Placed));
}
