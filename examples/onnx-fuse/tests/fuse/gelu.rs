use crate::{assert_unfused, fused, with};

const GELU: &str =
    "x: f32[B,S,8]  e = (Add (Erf (Div x 1.4142135)) 1.0)  out = (Mul (Mul x e) 0.5)";

#[test]
fn every_grouping_fuses() {
    let products = [
        "(Mul (Mul x e) 0.5)",
        "(Mul e (Mul 0.5 x))",
        "(Mul x (Mul e 0.5))",
        "(Div (Mul e x) 2.0)",
    ];
    for (index, product) in products.into_iter().enumerate() {
        let text = with(GELU, products[0], product);
        assert_eq!(fused(&format!("gelu_{index}"), 11, &text), "Gelu");
        let text = with(&text, "Div x 1.4142135", "Mul 0.70710678 x");
        assert_eq!(fused(&format!("gelu_standard_{index}"), 20, &text), "Gelu");
    }
    let half = "x: f16[B,8]  out = (Mul (Mul x (Add (Erf (Div x 1.4142135h)) 1.0h)) 0.5h)";
    assert_eq!(fused("gelu_half", 13, half), "Gelu");
}

#[test]
fn what_only_resembles_it_stays() {
    assert_unfused("gelu_constant", 13, &with(GELU, "1.4142135", "1.41"));
    assert_unfused("gelu_other_input", 13, &with(GELU, "(Div x", "(Div (Relu x)"));
    assert_unfused("gelu_shared", 13, &format!("{GELU} out2 = (Relu e)"));
    assert_unfused("gelu_higher_rank", 13, &with(GELU, "0.5", "(Reshape 0.5 [1,1,1,1])"));
    assert_unfused("gelu_input", 13, &format!("k: f32[1] {}", with(GELU, "0.5", "k")));
}

#[test]
fn a_bias_goes_in_if_it_is_one_row() {
    let biased =
        |bias: &str| with(GELU, "x: f32[B,S,8]", &format!("y: f32[B,S,8] x = (Add {bias} y)"));
    assert_eq!(fused("bias_gelu", 13, &biased("w[8]")), "BiasGelu");
    assert_eq!(fused("bias_gelu_standard", 20, &biased("w[8]")), "BiasGelu");
    assert_eq!(fused("bias_gelu_one", 13, &biased("w[1]")), "Add Gelu");
    assert_eq!(fused("bias_gelu_matrix", 13, &biased("w[1,8]")), "Add Gelu");
    let shared = biased("w[8]") + " out2 = (Relu x)";
    assert_eq!(fused("bias_gelu_shared", 13, &shared), "Add Gelu Relu");
}

#[test]
fn the_approximation_stays_an_approximation() {
    let inner = [
        "(Mul (Add x (Mul (Pow x 3.0) 0.044715)) 0.7978845608)",
        "(Mul (Add x (Mul (Mul x (Mul x x)) 0.044715)) 0.7978845608)",
        "(Mul (Mul x 0.7978845608) (Add 1.0 (Mul (Mul 0.044715 x) x)))",
    ];
    for (index, inner) in inner.iter().enumerate() {
        let text = format!(
            "y: f32[B,8] x = (Add y w[8]) out = (Mul (Mul x 0.5) (Add (Tanh {inner}) 1.0))"
        );
        assert_eq!(fused(&format!("fast_gelu_{index}"), 13, &text), "FastGelu");
    }
    let standard = "x: f32[B,8]  out = (Gelu (Add x w[8]) approximate=tanh)";
    assert_eq!(fused("fast_gelu_standard", 20, standard), "FastGelu");
}
