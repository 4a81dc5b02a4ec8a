use crate::{assert_unfused, fused, with};

pub const NORM: &str = "x: f32[B,8,8]
    d = (Sub x (ReduceMean x axes=[-1]))
    n = (Div d (Sqrt (Add (ReduceMean (Pow d 2.0) axes=[-1]) 0.01)))
    out = (Add (Mul n w[8]) w[8])";

#[test]
fn each_spelling_fuses() {
    let spellings = [
        ("axis", 11, "[-1]", "[2]"),
        ("axes_input", 18, "axes=[-1]", "[-1]"),
        ("product", 13, "Pow d 2.0", "Mul d d"),
        ("twice", 13, "Pow d", "Pow (Sub x (ReduceMean x axes=[2]))"),
        ("cast", 17, "Pow d", "Pow (Cast d to=1)"),
        ("swapped", 17, "(Add (Mul n w[8]) w[8])", "(Add w[8] (Mul w[8] n))"),
        ("no_bias", 17, "(Add (Mul n w[8]) w[8])", "(Mul n w[8])"),
        ("matrix", 17, "[B,8,8]", "[B,8]"),
    ];
    for (name, opset, old, new) in spellings {
        assert_eq!(
            fused(&format!("norm_{name}"), opset, &with(NORM, old, new)),
            "LayerNormalization"
        );
    }
    let inverse = with(&with(NORM, "Div d", "Mul d (Reciprocal"), "0.01", "0.01)");
    assert_eq!(fused("norm_inverse", 17, &inverse), "LayerNormalization");
    let columns = with(NORM, "Mul n w[8]", "Mul n w[8,1]");
    assert_eq!(fused("norm_columns", 17, &columns), "LayerNormalization Mul Add");
}

#[test]
fn half_precision_may_compute_in_single() {
    let outer = with(NORM, "x: f32[B,8,8]", "y: f16[B,8,8]  x = (Cast y to=1)");
    let around = with(&outer, "(Mul n w[8]) w[8]", "(Mul (Cast n to=10) h[8]) h[8]");
    assert_eq!(fused("norm_half", 17, &around), "LayerNormalization");
    assert_eq!(fused("norm_widened", 17, &outer), "Cast LayerNormalization");
    let rounded = with(NORM, "Mul n", "Mul (Cast (Cast n to=10) to=1)");
    assert_eq!(fused("norm_rounded", 17, &rounded), "LayerNormalization Cast Cast Mul Add");
}

#[test]
fn what_only_resembles_it_stays() {
    let changes = [
        ("axis", "[-1]", "[1]"),
        ("one_axis", "x axes=[-1]", "x axes=[-2]"),
        ("two_axes", "[-1]", "[-1,1]"),
        ("all_axes", "axes=[-1]", ""),
        ("power", "2.0", "4.0"),
        ("epsilon", "0.01", "(Abs w[8])"),
        ("other_input", "(ReduceMean x", "(ReduceMean (Relu x)"),
        ("shared", "out =", "out2 = (Relu d) out ="),
    ];
    for (name, old, new) in changes {
        assert_unfused(&format!("not_norm_{name}"), 17, &with(NORM, old, new));
    }
    assert_unfused(
        "not_norm_keepdims",
        17,
        &with(&with(NORM, "B,8,8", "8,8"), "[-1]", "[-1] keepdims=0"),
    );
}

const SKIP: &str = "x: f32[B,S,8]  skip: f32[B,S,8]
    sum = (Add x skip)
    out = (LayerNormalization sum w[8] w[8] epsilon=0.01)";

#[test]
fn a_residual_sum_goes_in_with_its_bias_in_any_grouping() {
    let sums = ["x skip", "(Add w[8] x) skip", "x (Add skip w[8])", "(Add x skip) w[8]"];
    for (index, sum) in sums.into_iter().enumerate() {
        let text = with(SKIP, "x skip", sum);
        assert_eq!(fused(&format!("skip_{index}"), 17, &text), "SkipLayerNormalization");
    }
    let one_batch = with(&with(SKIP, "x: f32[B,S,8]", "x: f32[1,5,8]"), "S", "5");
    assert_eq!(fused("skip_one_batch", 17, &one_batch), "SkipLayerNormalization");
    assert_eq!(
        fused("skip_no_beta", 17, &with(SKIP, "w[8] w[8]", "w[8]")),
        "SkipLayerNormalization"
    );
}

#[test]
fn a_sum_with_other_users_comes_out_of_the_fused_node() {
    let before = with(SKIP, "out =", "out2 = (Relu sum) out =");
    assert_eq!(fused("skip_user_before", 17, &before), "SkipLayerNormalization Relu");
    let after = with(SKIP, "x skip", "(Add x w[8]) skip") + " out2 = (Mul out sum)";
    assert_eq!(fused("skip_user_after", 17, &after), "SkipLayerNormalization Mul");
    assert_eq!(fused("skip_output", 17, &with(SKIP, "sum", "out2")), "SkipLayerNormalization");
}

#[test]
fn a_sum_that_broadcasts_or_another_axis_stays() {
    assert_unfused("not_skip_row", 17, &with(SKIP, "skip: f32[B,S,8]", "skip: f32[B,1,8]"));
    assert_unfused("not_skip_unknown", 17, &with(SKIP, "skip: f32[B,S,8]", "skip: f32[B,T,8]"));
    assert_unfused("not_skip_rank", 17, &with(SKIP, "B,S,8", "B,S,2,8"));
    assert_unfused(
        "not_skip_axis",
        17,
        &with(&with(SKIP, "S", "2"), "w[8] w[8]", "w[2,8] w[2,8] axis=1"),
    );
}

pub const EMBED: &str = "input_ids: i64[B,S]  types: i64[B,S]
    at = (Range 0 (Gather (Shape input_ids) 1) 1)
    sum = (Add (Add (Gather w[100,8] input_ids) (Gather w[2,8] types)) (Gather w[40,8] at))
    out = (LayerNormalization sum w[8] w[8])";

#[test]
fn embeddings_go_in_if_the_positions_count_from_zero() {
    assert_eq!(fused("embed", 17, EMBED), "Cast Cast EmbedLayerNormalization");
    assert!(!fused("not_embed", 17, &with(EMBED, "8] at", "8] (Add at 2)")).contains("Embed"));
}
