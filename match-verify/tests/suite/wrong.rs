//! Wrong rules, most of them of a kind that has shipped in some compiler. Each must be caught.

use graph_ir::Type::{I32, I64};
use graph_ir::nodes::*;
use graph_ir::{Float, Graph, NodeId, Type};
use match_runtime::{match_rule, match_rules};
use match_verify::graph::Ready;
use match_verify::{Verdict, Verifier};

use crate::{methods, quick, rewriter};

pub type Patch<'a> = match_runtime::Patch<'a, Graph>;

pub fn int(patch: &mut Patch<'_>, ty: Type, value: i64) -> NodeId {
    patch.add(ConstNode::new(ty, value))
}

pub fn bits(ty: Type) -> i64 {
    Width::of(ty).bits().into()
}

pub fn widen(patch: &mut Patch<'_>, signed: bool, x: NodeId) -> NodeId {
    patch.add(ExtendNode { ty: I64, from: Width::W32, signed, x })
}

/// `x * factor >> shift`, in 64 bits.
pub fn scale(patch: &mut Patch<'_>, x: NodeId, factor: i64, shift: i64) -> NodeId {
    let (x, y) = (widen(patch, false, x), int(patch, I64, factor));
    let (x, y) = (patch.add(MulNode { ty: I64, x, y }), int(patch, I64, shift));
    let x = patch.add(ShrUNode { ty: I64, x, y });
    patch.add(WrapNode { ty: I32, x })
}

pub fn is_float(k: &FConstNode, value: f64) -> bool {
    [Float::F32(value as f32), Float::F64(value)].contains(&k.value)
}

fn fits_twelve_bits(k: &ConstNode) -> bool {
    (0..=4096).contains(&k.value)
}

fn is_below_limit(k: &ConstNode) -> bool {
    (0..=1_234_567).contains(&k.value)
}

fn is_one_more_than_a_power(k: &ConstNode) -> bool {
    matches!(k.value, 3 | 5 | 9 | 17 | 97)
}

rewriter!(Wrong);

#[match_rules]
impl Wrong {
    /// The bits that were shifted out come back.
    #[match_rule(
        "(Extend{ty: I64, from: Width::W32, signed: false} (Shl{ty: I32} x Const{value: 0..=3}=k))"
    )]
    fn widened_shift(&mut self, x: NodeId, k: &ConstNode, patch: &mut Patch<'_>) -> NodeId {
        let (x, y) = (widen(patch, false, x), int(patch, I64, k.value));
        patch.add(ShlNode { ty: I64, x, y })
    }

    /// `MIN / -1` no longer traps.
    #[match_rule("(DivS{ty: I32} x y)")]
    fn widened_division(&mut self, x: NodeId, y: NodeId, patch: &mut Patch<'_>) -> NodeId {
        let (x, y) = (widen(patch, true, x), widen(patch, true, y));
        let x = patch.add(DivSNode { ty: I64, x, y });
        patch.add(WrapNode { ty: I32, x })
    }

    #[match_rule("(Shl (Add x x) Const=c)", when = (0..bits(c.ty)).contains(&c.value))]
    fn doubled_shift(&mut self, x: NodeId, c: &ConstNode, patch: &mut Patch<'_>) -> NodeId {
        let y = int(patch, c.ty, c.value + 1);
        patch.add(ShlNode { ty: c.ty, x, y })
    }

    #[match_rule("(DivU{ty: I32} x Const{value: 7})")]
    fn seventh(&mut self, x: NodeId, patch: &mut Patch<'_>) -> NodeId {
        scale(patch, x, (1 << 34) / 7 + 1, 34)
    }

    #[match_rule("(Add x Const=k)", when = fits_twelve_bits(k))]
    fn short_immediate(&mut self, x: NodeId, k: &ConstNode, patch: &mut Patch<'_>) -> NodeId {
        let y = int(patch, k.ty, k.value & 0xfff);
        patch.add(AddNode { ty: k.ty, x, y })
    }

    /// Only bisection finds this bound.
    #[match_rule("(Xor x Const=k)", when = is_below_limit(k))]
    fn hidden_bound(&mut self, x: NodeId, k: &ConstNode, patch: &mut Patch<'_>) -> NodeId {
        let y = int(patch, k.ty, k.value % 1_234_567);
        patch.add(XorNode { ty: k.ty, x, y })
    }

    #[match_rule("(Mul x Const=k)", when = is_one_more_than_a_power(k))]
    fn stray_factor(&mut self, x: NodeId, k: &ConstNode, patch: &mut Patch<'_>) -> NodeId {
        let y = int(patch, k.ty, k.value.ilog2().into());
        let y = patch.add(ShlNode { ty: k.ty, x, y });
        patch.add(AddNode { ty: k.ty, x, y })
    }

    #[match_rule("(DivS x Const=k)", when = k.value > 0 && k.value.count_ones() == 1)]
    fn signed_shift(&mut self, x: NodeId, k: &ConstNode, patch: &mut Patch<'_>) -> NodeId {
        let y = int(patch, k.ty, k.value.ilog2().into());
        patch.add(ShrSNode { ty: k.ty, x, y })
    }

    #[match_rule("(DivS x Const{value: -1}=k)")]
    fn negation(&mut self, x: NodeId, k: &ConstNode, patch: &mut Patch<'_>) -> NodeId {
        let zero = int(patch, k.ty, 0);
        patch.add(SubNode { ty: k.ty, x: zero, y: x })
    }

    #[match_rule("(DivU x x)")]
    fn own_quotient(&mut self, root: &DivUNode, patch: &mut Patch<'_>) -> NodeId {
        int(patch, root.ty, 1)
    }

    #[match_rule(
        "(ShrU (ShrU x Const=a) Const=b)",
        when = a.value >= 0 && b.value >= 0 && a.value.saturating_add(b.value) <= bits(a.ty) && a.value.max(b.value) < bits(a.ty)
    )]
    fn summed_counts(
        &mut self,
        x: NodeId,
        a: &ConstNode,
        b: &ConstNode,
        patch: &mut Patch<'_>,
    ) -> NodeId {
        let y = int(patch, a.ty, a.value + b.value);
        patch.add(ShrUNode { ty: a.ty, x, y })
    }

    /// With `Xor`, a count of zero gives zero.
    #[match_rule("(Xor (Shl x Const=a) (ShrU x Const=b))", when = a.value.wrapping_add(b.value) == bits(a.ty))]
    fn rotation(
        &mut self,
        x: NodeId,
        a_id: NodeId,
        root: &XorNode,
        patch: &mut Patch<'_>,
    ) -> NodeId {
        patch.add(RotlNode { ty: root.ty, x, y: a_id })
    }

    #[match_rule("(And (ShrS x Const=n) Const=mask)", when = (1..32).contains(&n.value) && mask.value == (1 << (32 - n.value)) - 1)]
    fn one_width_only(
        &mut self,
        x: NodeId,
        n_id: NodeId,
        root: &AndNode,
        patch: &mut Patch<'_>,
    ) -> NodeId {
        patch.add(ShrUNode { ty: root.ty, x, y: n_id })
    }

    #[match_rule("(Cmp{cond: Cond::LeS} x Const=k)")]
    fn strict_bound(&mut self, x: NodeId, k: &ConstNode, patch: &mut Patch<'_>) -> NodeId {
        let y = int(patch, k.ty, k.value.wrapping_add(1));
        patch.add(CmpNode { ty: k.ty, cond: Cond::LtS, x, y })
    }

    #[match_rule("(Cmp{cond: Cond::LtS} (Sub x y) Const{value: 0})")]
    fn sign_of_difference(
        &mut self,
        root: &CmpNode,
        x: NodeId,
        y: NodeId,
        patch: &mut Patch<'_>,
    ) -> NodeId {
        patch.add(CmpNode { x, y, ..*root })
    }

    /// Firing twice would undo it.
    #[match_rule("(Sub x y)")]
    fn commuted(&mut self, root: &SubNode, x: NodeId, y: NodeId, patch: &mut Patch<'_>) -> NodeId {
        patch.add(SubNode { x: y, y: x, ..*root })
    }

    #[match_rule("(Select{ty: I32} c Const{value: 1} Const{value: 0})", when = graph.type_of(c.id()) == Some(I32))]
    fn any_condition(&mut self, c: NodeId) -> NodeId {
        c
    }

    /// It fires only once its leaf is a subgraph, and forgets the sign.
    #[match_rule("(And x Const{value: 255})", when = graph.get::<LoadNode>(x.id()).is_some_and(|load| load.width == Width::W8))]
    fn already_narrow(&mut self, x: NodeId) -> NodeId {
        x
    }

    /// It no longer traps four bytes before the end of memory.
    #[match_rule("(Wrap Load{width: Width::W64}=load)")]
    fn narrowed_load(&mut self, load: &LoadNode, patch: &mut Patch<'_>) -> NodeId {
        patch.add(LoadNode { ty: I32, width: Width::W32, ..*load })
    }

    #[match_rule("(Load (Add base Const{value: 0..=64}=k))", when = root.offset < 1000)]
    fn folded_offset(
        &mut self,
        root: &LoadNode,
        base: NodeId,
        k: &ConstNode,
        patch: &mut Patch<'_>,
    ) -> NodeId {
        patch.add(LoadNode { offset: root.offset + k.value as u32, address: base, ..*root })
    }

    #[match_rule("(Store _ (And value Const{value: 0xff}))", when = root.width <= Width::W16)]
    fn dropped_mask(&mut self, root: &StoreNode, value: NodeId, patch: &mut Patch<'_>) {
        patch.add(StoreNode { value, ..*root });
    }

    #[match_rule("(FAdd x FConst=k)", when = is_float(k, 0.0))]
    fn positive_zero(&mut self, x: NodeId) -> NodeId {
        x
    }

    #[match_rule("(FCmp{cond: FCond::Eq} x x)")]
    fn equals_itself(&mut self, patch: &mut Patch<'_>) -> NodeId {
        int(patch, I32, 1)
    }

    #[match_rule("(FAdd (FAdd x y) z)")]
    fn regrouped(
        &mut self,
        root: &FAddNode,
        x: NodeId,
        y: NodeId,
        z: NodeId,
        patch: &mut Patch<'_>,
    ) -> NodeId {
        let y = patch.add(FAddNode { x: y, y: z, ..*root });
        patch.add(FAddNode { x, y, ..*root })
    }

    #[match_rule("(Select (FCmp{cond: FCond::Lt} x y) x y)")]
    fn minimum(
        &mut self,
        root: &SelectNode,
        x: NodeId,
        y: NodeId,
        patch: &mut Patch<'_>,
    ) -> NodeId {
        patch.add(FMinNode { ty: root.ty, x, y })
    }

    #[match_rule("(FloatToIntSat{ty: I64, signed: true} (IntToFloat{from: I64, signed: true} x))")]
    fn round_trip(&mut self, x: NodeId) -> NodeId {
        x
    }

    #[match_rule("(Branch (Cmp{cond: Cond::Eq} c Const{value: 0}) [..] [..])")]
    fn unswapped_arms(&mut self, root: &BranchNode, c: NodeId, patch: &mut Patch<'_>) {
        patch.add(BranchNode { cond: c, ..root.clone() });
    }

    #[match_rule("(DivU Const=a Const=b)", when = a.value >= 0 && b.value >= 0)]
    fn panics(&mut self, a: &ConstNode, b: &ConstNode, patch: &mut Patch<'_>) -> NodeId {
        int(patch, a.ty, a.value / b.value)
    }

    #[match_rule("(Add Const=a Const=b)")]
    fn unwrapped_sum(&mut self, a: &ConstNode, b: &ConstNode, patch: &mut Patch<'_>) -> NodeId {
        patch.add(ConstNode { ty: a.ty, value: a.value.wrapping_add(b.value) })
    }

    #[match_rule("(Wrap (Extend{from: Width::W32} x))")]
    fn other_type(&mut self, x: NodeId) -> NodeId {
        x
    }
}

rewriter!(Rare);

/// Wrong for one input in 2³².
#[match_rule(
    "(Cmp{ty: I32, cond: Cond::Eq} (Mul x Const{value: 0x1234_5679}) Const{value: 0x0fed_cba9})"
)]
fn never_equal(_: &mut Rare, patch: &mut Patch<'_>) -> NodeId {
    int(patch, I32, 0)
}

#[test]
fn each_is_caught_without_a_solver() {
    let report = Verifier::new().without_solver().rewrites(&Ready, || Wrong);
    assert_eq!(report.wrong().count(), report.iter().count(), "{report}");
}

#[test]
#[ignore = "slow"]
fn each_is_caught_with_any_seed() {
    for seed in 1..6 {
        let report = Verifier::new().without_solver().with_seed(seed).rewrites(&Ready, || Wrong);

        assert_eq!(report.wrong().count(), report.iter().count(), "seed {seed}: {report}");
    }
}

#[test]
#[ignore = "needs z3"]
fn the_solver_finds_what_tests_miss() {
    assert_eq!(methods(&quick().rewrites(&Ready, || Rare), Verdict::Tested), ["never_equal"]);
    let report = match_verify::graph::rewrites(|| Rare);
    assert_eq!(methods(&report, Verdict::Wrong), ["never_equal"], "{report}");
}

fn counterexample(method: &'static str) -> String {
    let verifier = Verifier::new().without_solver().only(move |rule| rule.method() == method);
    verifier.rewrites(&Ready, || Wrong).wrong().map(ToString::to_string).collect()
}

#[test]
fn a_counterexample_is_small_and_repeatable() {
    let text = counterexample("doubled_shift");
    assert_eq!(text, counterexample("doubled_shift"));
    let graph = &text[text.find("graph v1").unwrap()..text.find("becomes").unwrap()];
    assert_eq!(Graph::parse(graph).unwrap().node_count(), 3, "{text}");
    for part in ["wrong.rs:", "Const(ty: i32, value: 31)", "%x = 1\n", "before   0\n", "after    1"]
    {
        assert!(text.contains(part), "{part:?} is not in {text}");
    }
}

#[test]
fn a_counterexample_names_what_differs() {
    for (method, part) in [
        ("widened_division", "before   trap: integer overflow"),
        ("narrowed_load", "before   trap: out of bounds memory access"),
        ("dropped_mask", "after    memory["),
        ("hidden_bound", "value: 1234567"),
        ("panics", "a panic: attempt to divide by zero"),
        ("unwrapped_sum", "a malformed graph"),
        ("other_type", "a replacement that cannot be used"),
    ] {
        let text = counterexample(method);
        assert!(text.contains(part), "{part:?} is not in {text}");
    }
}

#[test]
#[should_panic = "wrong: `commuted`"]
fn the_assertion_fails_with_the_report() {
    quick().only(|rule| rule.method() == "commuted").rewrites(&Ready, || Wrong).assert_verified();
}
