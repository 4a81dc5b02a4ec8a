//! Right rules, which must pass, with no better verdict than they have earned.

use graph_ir::NodeId;
use graph_ir::Type::{F32, I32, I64};
use graph_ir::nodes::*;
use match_runtime::{match_rule, match_rules};
use match_verify::Verdict;
use match_verify::graph::Ready;

use crate::wrong::{Patch, bits, int, is_float, scale, widen};
use crate::{methods, quick, rewriter};

fn count(k: &ConstNode) -> i64 {
    k.value.rem_euclid(bits(k.ty))
}

rewriter!(Right);

#[match_rules]
impl Right {
    #[match_rule("(Sub (Or x y) (And x y))")]
    fn exclusive_or(
        &mut self,
        root: &SubNode,
        x: NodeId,
        y: NodeId,
        patch: &mut Patch<'_>,
    ) -> NodeId {
        patch.add(XorNode { ty: root.ty, x, y })
    }

    /// It would never reach a fixpoint.
    #[match_rule("(Add x y)")]
    fn commuted(&mut self, root: &AddNode, x: NodeId, y: NodeId, patch: &mut Patch<'_>) -> NodeId {
        patch.add(AddNode { x: y, y: x, ..*root })
    }

    #[match_rule("(Cmp{cond: Cond::Eq} (Cmp=inner _ _) Const{value: 0})")]
    fn negated(&mut self, inner: &CmpNode, patch: &mut Patch<'_>) -> NodeId {
        patch.add(CmpNode { cond: inner.cond.negated(), ..*inner })
    }

    #[match_rule("(DivU{ty: I32} x Const{value: 5})")]
    fn fifth(&mut self, x: NodeId, patch: &mut Patch<'_>) -> NodeId {
        scale(patch, x, (1 << 34) / 5 + 1, 34)
    }

    #[match_rule("(RemS x Const{value: -1 | 1}=k)")]
    fn no_remainder(&mut self, k: &ConstNode, patch: &mut Patch<'_>) -> NodeId {
        int(patch, k.ty, 0)
    }

    #[match_rule("(FNeg (FNeg x))")]
    fn double_negation(&mut self, x: NodeId) -> NodeId {
        x
    }

    #[match_rule("(Shl (Add x x) Const=c)", when = count(c) < bits(c.ty) - 1)]
    fn doubled_shift(&mut self, x: NodeId, c: &ConstNode, patch: &mut Patch<'_>) -> NodeId {
        let y = int(patch, c.ty, count(c) + 1);
        patch.add(ShlNode { ty: c.ty, x, y })
    }

    #[match_rule("(Or (Shl x Const=a) (ShrU x Const=b))", when = count(a) + count(b) == bits(a.ty))]
    fn rotation(
        &mut self,
        x: NodeId,
        a_id: NodeId,
        root: &OrNode,
        patch: &mut Patch<'_>,
    ) -> NodeId {
        patch.add(RotlNode { ty: root.ty, x, y: a_id })
    }

    #[match_rule(
        "(And (ShrU (Shl x Const=a) Const=b) Const=mask)",
        when = a.value == b.value && (1..32).contains(&a.value) && mask.value == (1 << (32 - a.value)) - 1
    )]
    fn three_constants(
        &mut self,
        x: NodeId,
        mask_id: NodeId,
        root: &AndNode,
        patch: &mut Patch<'_>,
    ) -> NodeId {
        patch.add(AndNode { x, y: mask_id, ..*root })
    }

    #[match_rule("(And (And x Const=a) Const=b)", when = a.value == 0x00ff_00ff && b.value == 0x0f0f_0f0f)]
    fn named_masks(&mut self, x: NodeId, a: &ConstNode, patch: &mut Patch<'_>) -> NodeId {
        let y = int(patch, a.ty, 0x000f_000f);
        patch.add(AndNode { ty: a.ty, x, y })
    }

    #[match_rule("(And x Const{value: 255})", when = graph.get::<LoadNode>(x.id()).is_some_and(|load| load.width == Width::W8 && !load.signed))]
    fn already_narrow(&mut self, x: NodeId) -> NodeId {
        x
    }

    #[match_rule("(Extend Load=load)", when = load.width == root.from && load.width <= Width::of(root.ty))]
    fn extending_load(
        &mut self,
        root: &ExtendNode,
        load: &LoadNode,
        patch: &mut Patch<'_>,
    ) -> NodeId {
        patch.add(LoadNode { ty: root.ty, signed: root.signed, ..*load })
    }

    #[match_rule("(Store _ (Wrap value))")]
    fn narrow_store(&mut self, root: &StoreNode, value: NodeId, patch: &mut Patch<'_>) {
        patch.add(StoreNode { ty: I64, value, ..*root });
    }

    #[match_rule("(Branch (Cmp{cond: Cond::Eq} c Const{value: 0}) [..] [..])")]
    fn swapped_arms(&mut self, root: &BranchNode, c: NodeId, patch: &mut Patch<'_>) {
        let BranchNode { then_block, then_args, else_block, else_args, .. } = root.clone();
        patch.add(BranchNode {
            cond: c,
            then_block: else_block,
            then_args: else_args,
            else_block: then_block,
            else_args: then_args,
        });
    }

    #[match_rule("(CallIndirect Const=k _..)", when = let Ok(function) = u32::try_from(k.value))]
    fn direct_call(
        &mut self,
        root: &CallIndirectNode,
        function: u32,
        patch: &mut Patch<'_>,
    ) -> NodeId {
        patch.add(CallNode { function, args: root.args.clone(), results: root.results.clone() })
    }

    #[match_rule("(DivU{ty: I32} x y)")]
    fn widened_division(&mut self, x: NodeId, y: NodeId, patch: &mut Patch<'_>) -> NodeId {
        let (x, y) = (widen(patch, false, x), widen(patch, false, y));
        let x = patch.add(DivUNode { ty: I64, x, y });
        patch.add(WrapNode { ty: I32, x })
    }

    #[match_rule("(FMul x FConst=k)", when = is_float(k, 2.0))]
    fn doubled_float(&mut self, root: &FMulNode, x: NodeId, patch: &mut Patch<'_>) -> NodeId {
        patch.add(FAddNode { ty: root.ty, x, y: x })
    }

    #[match_rule("(FSub x (FNeg y))")]
    fn float_sum(
        &mut self,
        root: &FSubNode,
        x: NodeId,
        y: NodeId,
        patch: &mut Patch<'_>,
    ) -> NodeId {
        patch.add(FAddNode { ty: root.ty, x, y })
    }

    #[match_rule("(Demote (FSqrt (Promote x)))")]
    fn narrow_root(&mut self, x: NodeId, patch: &mut Patch<'_>) -> NodeId {
        patch.add(FSqrtNode { ty: F32, x })
    }
}

rewriter!(Unreached);

#[match_rules]
impl Unreached {
    #[match_rule("(Add x Const=k)", when = k.value > 5 && k.value.count_ones() == 0)]
    fn impossible_guard(&mut self, x: NodeId) -> NodeId {
        x
    }

    #[match_rule("(Add x (FNeg _))")]
    fn ill_typed(&mut self, x: NodeId) -> NodeId {
        x
    }

    #[match_rule("(Clz _)")]
    fn declines(&mut self, root_id: NodeId, _patch: &mut Patch<'_>) -> NodeId {
        root_id
    }
}

rewriter!(Empty);

#[test]
fn none_is_called_wrong() {
    let report = quick().rewrites(&Ready, || Right);
    assert_eq!(report.wrong().count(), 0, "{report}");
}

#[test]
#[ignore = "needs z3"]
fn each_gets_the_verdict_that_it_has_earned() {
    let report = match_verify::graph::rewrites(|| Right);
    println!("{report}");
    report.assert_verified();
    // Whether the solver is in time for this one depends on the machine.
    let methods = |verdict| {
        Vec::from_iter(methods(&report, verdict).into_iter().filter(|&it| it != "widened_division"))
    };
    assert_eq!(
        methods(Verdict::Proved),
        ["exclusive_or", "commuted", "negated", "fifth", "no_remainder", "double_negation"]
    );
    assert_eq!(methods(Verdict::Tested), ["doubled_float", "float_sum", "narrow_root"]);
}

#[test]
fn a_rule_that_never_fires_is_unreached() {
    let report = quick().rewrites(&Ready, || Unreached);
    assert_eq!(report.count(Verdict::Unreached), 3, "{report}");
    assert!(report.to_string().contains("the model builds no graph for its pattern"), "{report}");
}

#[test]
#[should_panic = "has no rules"]
fn no_rules_are_no_success() {
    quick().rewrites(&Ready, || Empty).assert_verified();
}
