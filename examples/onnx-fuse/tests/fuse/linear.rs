use crate::{assert_unfused, fused, with};

const LINEAR: &str = "x: f32[B,8]  p = (MatMul x w[8,4])  out = (Add w[4] p)";

#[test]
fn a_product_of_matrices_and_an_addend_become_gemm() {
    for (name, addend) in [("row", "w[4]"), ("scalar", "2.0"), ("matrix", "(MatMul x w[8,4])")] {
        let found = fused(&format!("gemm_{name}"), 9, &with(LINEAR, "w[4]", addend));
        assert_eq!(found.trim_start_matches("MatMul "), "Gemm");
    }
}

#[test]
fn gemm_needs_matrices_of_floats_and_an_addend_that_fits() {
    assert_unfused("gemm_batched", 13, &with(LINEAR, "[B,8]", "[B,S,8]"));
    assert_unfused("gemm_vector", 13, &with(LINEAR, "[B,8]", "[8]"));
    assert_unfused("gemm_wider", 13, &with(LINEAR, "w[4]", "w[2,1,4]"));
    assert_unfused("gemm_taller", 13, &with(&with(LINEAR, "[B,8]", "[1,8]"), "w[4]", "w[3,4]"));
    assert_unfused("gemm_shared", 13, &format!("{LINEAR} out2 = (Relu p)"));
    assert_unfused("gemm_integers", 13, "x: i64[4,4]  out = (Add (MatMul x x) x)");
}

#[test]
fn only_a_cast_that_does_nothing_goes() {
    assert_eq!(fused("cast_same", 13, &with(LINEAR, "w[4] p", "w[4] (Cast p to=1)")), "Gemm");
    assert_unfused("cast_rounds", 13, &with(LINEAR, "w[4] p", "w[4] (Cast (Cast p to=10) to=1)"));
    assert_unfused("cast_output", 13, "x: f32[B,8]  out = (Cast x to=1)");
}
