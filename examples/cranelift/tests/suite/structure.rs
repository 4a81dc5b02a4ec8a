//! Several results, block arguments, aliases and the order of blocks.

use cranelift_codegen::ir::Value;
use cranelift_select::nodes::{IconstNode, Id};
use cranelift_select::{Arm, Clif};
use match_runtime::Ir;

use crate::{parse, selects};

#[test]
fn each_result_of_a_call_is_a_value_of_its_own() {
    selects(
        "function %f(i64) -> i64 {
             fn0 = %g(i64, i64) -> i32, i64, i64
         block0(v0: i64):                  ; block0(x0):
             v1, v2, v3 = call fn0(v0, v0) ; bl %g(x0, x0) -> (w1, x2, x3)
             v4 = imul v3, v2
             v5 = iadd v4, v3              ; madd x5, x3, x2, x3
             return v5                     ; ret x5
         }",
    );
}

#[test]
fn a_pattern_can_name_a_second_result() {
    selects(
        "function %f(i32) -> i32 {
         block0(v0: i32):                    ; block0(w0):
             v1 = iconst.i32 9
             v2, v3 = uadd_overflow v1, v0   ; cmn w0, #9
             brif v3, block1(v0), block1(v0) ; b.hs block1(w0)
                                             ; b block1(w0)
         block1(v4: i32):                    ; block1(w4):
             return v4                       ; ret w4
         }",
    );
}

#[test]
fn a_loop_passes_block_arguments() {
    selects(
        "function %f(i64, i64) -> i64 {
         block0(v0: i64, v1: i64):                   ; block0(x0, x1):
             v2 = iconst.i64 0                       ; mov x2, #0
             jump block1(v2, v2)                     ; b block1(x2, x2)
         block1(v3: i64, v4: i64):                   ; block1(x3, x4):
             v5 = iconst.i64 3
             v6 = ishl v3, v5
             v7 = iadd v0, v6
             v8 = load.i64 v7                        ; ldr x8, [x0, x3, lsl #3]
             v9 = imul v8, v8
             v10 = iadd v4, v9                       ; madd x10, x8, x8, x4
             v11 = iconst.i64 1
             v12 = iadd v3, v11                      ; add x12, x3, #1
             v13 = icmp ult v12, v1                  ; cmp x12, x1
             brif v13, block1(v12, v10), block2(v10) ; b.lo block1(x12, x10)
                                                     ; b block2(x10)
         block2(v14: i64):                           ; block2(x14):
             return v14                              ; ret x14
         }",
    );
}

#[test]
fn patterns_look_through_chains_of_aliases() {
    selects(
        "function %f(i64) -> i64 {
             fn0 = %g() -> i64, i64
         block0(v0: i64):        ; block0(x0):
             v1, v2 = call fn0() ; bl %g() -> (x1, x2)
             v3 -> v2
             v4 -> v0
             v5 = imul v3, v4
             v6 -> v5
             v7 -> v6
             v8 = iadd v1, v7    ; madd x8, x2, x0, x1
             v9 -> v8
             jump block1(v9)     ; b block1(x8)
         block1(v10: i64):       ; block1(x10):
             return v10          ; ret x10
         }",
    );
}

#[test]
fn dead_code_is_dropped_and_its_uses_do_not_count() {
    selects(
        "function %f(i64) -> i64 {
         block0(v0: i64):     ; block0(x0):
             v1 = imul v0, v0
             v2 = popcnt v1
             v3 = iadd v1, v0 ; madd x3, x0, x0, x0
             return v3        ; ret x3
         block1:
             return v1
         }",
    );
}

#[test]
fn a_use_may_be_laid_out_before_its_definition() {
    let function = parse(
        "function %f(i64) -> i64 {
         block0(v0: i64):
             jump block2
         block1:
             return v1
         block2:
             v1 = imul.i64 v0, v0
             jump block1
         }",
    );
    let code = cranelift_select::select(&function).unwrap();
    assert_eq!(code[2..], ["block2():", "mul x1, x0, x0", "b block1()", "block1():", "ret x1"]);
}

#[test]
fn queries_look_through_aliases_too() {
    let function = parse(
        "function %f() -> i8 {
         block0:
             v0 = iconst.i8 255
             v1 -> v0
             return v1
         }",
    );
    let (graph, [alias, unknown]) = (Clif(&function), [1, 99].map(Value::from_u32).map(Id::Value));
    assert_eq!(graph.get::<IconstNode>(alias).unwrap().value, -1);
    assert!(graph.get::<IconstNode>(unknown).is_none());

    let (rules, arm) = (Arm::rules().unwrap(), Arm::new(&function));
    let found = rules.best_match(&graph, &arm, alias).unwrap();
    assert_eq!(found.capture("k"), Some(Id::Value(Value::from_u32(0))));
    assert!(rules.explain(&graph, &arm, unknown).is_err());
}
