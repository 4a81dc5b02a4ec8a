use crate::{fused, with};

pub const ATTENTION: &str = "x: f32[B,S,8]  mask: i64[B,S]
    hide = (Mul (Sub 1.0 (Cast (Unsqueeze mask [1,2]) to=1)) -10000.0)
    cut = (Concat (Slice (Shape x) [0] [2]) [2,4] axis=0)
    q = (Transpose (Reshape (Add (MatMul x w[8,8]) w[8]) cut) perm=[0,2,1,3])
    keys = (Reshape (Add w[8] (MatMul x w[8,8])) cut)
    k = (Transpose keys perm=[0,2,3,1])
    v = (Transpose (Reshape (Add (MatMul x w[8,8]) w[8] ) cut ) perm=[0,2,1,3])
    scores = (Div (MatMul q k) 2.0)
    p = (Softmax (Add scores hide) axis=-1)
    out = (Reshape (Transpose (MatMul p v) perm=[0,2,1,3]) [0,0,-1])";

const HIDDEN: &str = "(Equal (Reshape mask [0,1,1,-1]) 0)";

fn variant(name: &str, changes: &[(&str, &str)]) -> String {
    let text =
        changes.iter().fold(ATTENTION.into(), |text: String, (old, new)| with(&text, old, new));
    fused(name, 13, &text)
}

#[test]
fn each_spelling_fuses() {
    let flat =
        "(Reshape (Transpose keys perm=[0,2,1,3]) (Concat [-1] (Slice cut [1] [2]) [4] axis=0))";
    let flipped = format!("(Reshape (Transpose {flat} perm=[0,2,1]) (Gather cut [0,2,3,1]))");
    let spellings = [
        ("plain", "x:", "x:"),
        ("constant_shape", "cut)", "[0,-1,2,4])"),
        ("other_scale", "Div (MatMul q k) 2.0", "Mul 0.3 (MatMul q k)"),
        ("no_scale", "(Div (MatMul q k) 2.0)", "(MatMul q k)"),
        ("scaled_inputs", "(Div (MatMul q k) 2.0)", "(MatMul (Mul q (Sqrt 0.5)) (Div k 3.0))"),
        ("scaled_early", "(Add (MatMul x w[8,8]) w[8])", "(Mul (Add (MatMul x w[8,8]) w[8]) 0.7)"),
        ("no_key_bias", "(Add w[8] (MatMul x w[8,8]))", "(MatMul x w[8,8])"),
        ("two_transposes", "keys perm=[0,2,3,1]", "(Transpose keys perm=[0,2,1,3]) perm=[0,1,3,2]"),
        ("flipped", "(Transpose keys perm=[0,2,3,1])", &flipped),
        ("narrow_values", "w[8,8]) w[8] ) cut", "w[8,6]) w[6] ) [0,0,2,3]"),
        ("default_axis", "axis=-1", ""),
        ("same_shape", "(MatMul p v)", "(Reshape (MatMul p v) [0,2,0,4])"),
        ("cast", "MatMul p", "MatMul (Cast p to=1)"),
        ("lowest", "-10000.0", "-3.4028234e38"),
        ("mild", "-10000.0", "-1.5"),
    ];
    for (name, old, new) in spellings {
        assert_eq!(
            variant(&format!("attention_{name}"), &[(old, new)]),
            "Cast Attention",
            "{name}"
        );
    }
}

#[test]
fn each_kind_of_mask_fuses() {
    let masked = |name: &str, scores: &str| {
        variant(
            &format!("attention_{name}"),
            &[
                ("(Add scores hide)", scores),
                ("(Mul (Sub 1.0 (Cast (Unsqueeze mask [1,2]) to=1)) -10000.0)", "0.0"),
            ],
        )
    };
    assert_eq!(masked("no_mask", "scores"), "Attention");
    assert_eq!(masked("filled", &format!("(Where {HIDDEN} -3e38 scores)")), "Cast Attention");
    assert_eq!(masked("kept", &format!("(Where (Not {HIDDEN}) scores -3e38)")), "Cast Attention");
    let inverted = masked("inverted", &format!("(Where {HIDDEN} scores -3e38)"));
    assert_eq!(inverted, "Reshape Equal Where Shape Gather Expand Attention");
    assert!(!masked("replaced", &format!("(Where {HIDDEN} -5.0 scores)")).contains("Attention"));
}

#[test]
fn anything_else_that_is_added_goes_in_as_it_is() {
    let as_bias = "Unsqueeze Cast Sub Mul Shape Gather Expand Attention";
    assert_eq!(variant("attention_inverted_mask", &[("Sub 1.0", "Sub 0.0")]), as_bias);
    assert_eq!(variant("attention_float_mask", &[("i64", "f32")]), as_bias.replace("Cast ", ""));
    let relative = [("mask:", "r: f32[1,2,S,S] mask:"), ("Add scores", "Add (Add r scores)")];
    assert_eq!(variant("attention_relative", &relative), "Cast Attention");
    assert!(variant("attention_queries", &[("mask [1,2]", "mask [1,3]")]).contains("Softmax"));
}

#[test]
fn a_causal_mask_goes_in_before_or_after_the_padding() {
    let causal = "at = (Range 0 (Gather (Shape mask) 1) 1)
        seen = (LessOrEqual (Unsqueeze at [0,1,2]) (Unsqueeze at [0,1,3])) hide =";
    let orders = [
        ("first", "(Add (Where seen scores -3e38) hide)", "Where Attention"),
        (
            "last",
            "(Where seen (Add scores hide) -3e38)",
            "LessOrEqual Unsqueeze Cast Sub Mul Where Attention",
        ),
    ];
    for (name, scores, end) in orders {
        let changes = [("hide =", causal), ("(Add scores hide)", scores)];
        let left = variant(&format!("attention_causal_{name}"), &changes);
        assert!(left.ends_with(end), "{left}");
    }
}

#[test]
fn nans_are_cleared_only_where_the_mask_can_make_them() {
    let cleared = ("(MatMul p v)", "(MatMul (Where (IsNaN p) 0.0 p) v)");
    assert_eq!(variant("attention_no_nans", &[cleared]), "Cast Attention");
    let infinite = format!("Add scores (Where {HIDDEN} -inf 0.0)");
    let hide = ("(Mul (Sub 1.0 (Cast (Unsqueeze mask [1,2]) to=1)) -10000.0)", "0.0");
    let changes = [cleared, hide, ("Add scores hide", &infinite)];
    assert_eq!(variant("attention_nans", &changes), "Cast Attention IsNaN Where");
    let ones = [("(MatMul p v)", "(MatMul (Where (IsNaN p) 1.0 p) v)")];
    assert!(variant("not_attention_nans_to_ones", &ones).contains("Softmax"));
}

#[test]
fn the_result_may_be_one_matrix() {
    assert_eq!(variant("attention_rows", &[("[0,0,-1]", "[-1,8]")]), "Cast Attention Reshape");
}

#[test]
fn projections_of_other_inputs_stay_outside() {
    let left = "MatMul Add MatMul Add MatMul Add Cast MultiHeadAttention";
    let other = [("mask:", "y: f32[B,S,8] mask:"), ("w[8] (MatMul x", "w[8] (MatMul y")];
    assert_eq!(variant("attention_other_keys", &other), left);
    let queries = ("x w[8,8]) w[8]) cut)", "y w[8,8]) w[8]) [0,0,2,4])");
    let cross = [("mask:", "y: f32[B,3,8] mask:"), queries];
    assert_eq!(variant("attention_cross", &cross), left);
    let narrow = ("w[8,8]) w[8] ) cut", "w[8,6]) w[6] ) [0,0,2,3]");
    let unmasked = ("(Add scores hide)", "scores");
    let narrow = variant("attention_cross_narrow", &[cross[0], queries, narrow, unmasked]);
    assert!(narrow.ends_with("Add MultiHeadAttention"), "{narrow}");
    let float_mask = [cross[0], queries, ("i64", "f32")];
    assert!(variant("not_attention_cross_bias", &float_mask).contains("Softmax"));
    let shared = [(
        "keys = (Reshape (Add w[8] (MatMul x w[8,8]))",
        "outk = (Add w[8] (MatMul x w[8,8])) keys = (Reshape outk",
    )];
    assert_eq!(variant("attention_shared_keys", &shared), left);
}

#[test]
fn one_projection_may_be_split_in_three() {
    let packed = |name: &str, projection: &str, parts: &str| {
        let split = format!("{parts} = (Split {projection} axis=2) cut =");
        let changes = [
            ("(Add (MatMul x w[8,8]) w[8])", "a"),
            ("(Add w[8] (MatMul x w[8,8]))", "b"),
            ("(Add (MatMul x w[8,8]) w[8] )", "c"),
            ("cut =", &split),
        ];
        variant(&format!("attention_packed_{name}"), &changes)
    };
    let by_rows = "(Reshape (Gemm (Reshape x [-1,8]) w[8,24] w[24]) (Concat (Slice (Shape x) [0] [2]) [24] axis=0))";
    assert_eq!(packed("batches", "(Add (MatMul x w[8,24]) w[24])", "a,b,c"), "Cast Attention");
    assert_eq!(packed("no_bias", "(MatMul x w[8,24])", "a,b,c"), "Cast Attention");
    assert_eq!(packed("rows", by_rows, "a,b,c"), "Cast Attention");
    let left = "MatMul Split Cast MultiHeadAttention";
    assert_eq!(packed("reordered", "(MatMul x w[8,24])", "b,a,c"), left);
    assert_eq!(packed("four", "(MatMul x w[8,32])", "a,b,c,d"), left);
    let scaled = packed("alpha", &with(by_rows, "w[24])", "w[24] alpha=0.5)"), "a,b,c");
    assert!(scaled.ends_with("Reshape Split Cast MultiHeadAttention"), "{scaled}");
}

#[test]
fn weights_that_come_at_run_time_are_joined_then() {
    let changes =
        [("mask:", "wk: f32[8,8] mask:"), ("w[8] (MatMul x w[8,8])", "w[8] (MatMul x wk)")];
    assert_eq!(variant("attention_given_weights", &changes), "Cast Concat Attention");
}

#[test]
fn what_only_resembles_it_stays() {
    let changes = [
        ("axis", "axis=-1", "axis=2"),
        ("zero_scale", "Div (MatMul q k) 2.0", "Mul (MatMul q k) 0.0"),
        ("scale_by_head", "2.0", "w[2,1,1]"),
        ("inverse", "Div (MatMul q k) 2.0", "Div 2.0 (MatMul q k)"),
        ("unmerged", "v) perm=[0,2,1,3]", "v) perm=[0,2,3,1]"),
        ("flattened", "[0,0,-1]", "[-1,4]"),
        ("one_value_head", "w[8,8]) w[8] ) cut", "w[8,4]) w[4] ) [0,0,1,4]"),
        ("probabilities", "out =", "out2 = (Relu p) out ="),
        ("cached_keys", "out =", "out2 = (Relu keys) out ="),
        ("mask_size", "i64[B,S]", "i64[C,T]"),
    ];
    for (name, old, new) in changes {
        assert!(
            variant(&format!("not_attention_{name}"), &[(old, new)]).contains("Softmax"),
            "{name}"
        );
    }
    let old = with(&with(ATTENTION, "axis=-1", ""), "mask [1,2]", "mask axes=[1,2]");
    assert!(fused("not_attention_old_softmax", 11, &old).contains("Softmax"));
}
