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
    for (name, scores) in [("inverted", "scores -3e38"), ("replaced", "-5.0 scores")] {
        assert!(!masked(name, &format!("(Where {HIDDEN} {scores})")).contains("Attention"));
    }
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
fn weights_that_come_at_run_time_are_joined_then() {
    let changes =
        [("mask:", "wk: f32[8,8] mask:"), ("w[8] (MatMul x w[8,8])", "w[8] (MatMul x wk)")];
    assert_eq!(variant("attention_given_weights", &changes), "Concat Cast Attention");
}

#[test]
fn what_only_resembles_it_stays() {
    let changes = [
        ("axis", "axis=-1", "axis=2"),
        ("other_input", "w[8] (MatMul x", "w[8] (MatMul (Relu x)"),
        ("zero_scale", "Div (MatMul q k) 2.0", "Mul (MatMul q k) 0.0"),
        ("scale_by_head", "2.0", "w[2,1,1]"),
        ("inverse", "Div (MatMul q k) 2.0", "Div 2.0 (MatMul q k)"),
        ("unmerged", "v) perm=[0,2,1,3]", "v) perm=[0,2,3,1]"),
        ("flattened", "[0,0,-1]", "[-1,8]"),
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
