//! Folds that must not happen, and functions that get an error.

use cranelift_codegen::ir::Value;
use cranelift_select::nodes::Id;
use cranelift_select::{Arm, Clif, select};

use crate::{parse, selects};

#[test]
fn a_load_does_not_pass_a_store() {
    selects(
        "function %f(i64, i64) -> i64 {
         block0(v0: i64, v1: i64): ; block0(x0, x1):
             v2 = load.i32 v0      ; ldr w2, [x0]
             store v1, v1          ; str x1, [x1]
             v3 = sextend.i64 v2   ; sxtw x3, w2
             return v3             ; ret x3
         }",
    );
}

#[test]
fn a_load_does_not_pass_a_call() {
    selects(
        "function %f(i64, i64) -> i64 {
             fn0 = %g()
         block0(v0: i64, v1: i64): ; block0(x0, x1):
             v2 = load.i32 v0      ; ldr w2, [x0]
             call fn0()            ; bl %g() -> ()
             v3 = sextend.i64 v2   ; sxtw x3, w2
             return v3             ; ret x3
         }",
    );
}

#[test]
fn a_load_does_not_pass_a_division_that_may_trap() {
    selects(
        "function %f(i64, i64) -> i64 {
         block0(v0: i64, v1: i64): ; block0(x0, x1):
             v2 = load.i32 v0      ; ldr w2, [x0]
                                   ; cbz x1, int_divz
             v4 = udiv v0, v1      ; udiv x4, x0, x1
             v3 = sextend.i64 v2   ; sxtw x3, w2
             return v3             ; ret x3
         }",
    );
}

#[test]
fn a_load_does_not_pass_a_load_that_traps_differently() {
    selects(
        "function %f(i64, i64) -> i64 {
         block0(v0: i64, v1: i64):  ; block0(x0, x1):
             v2 = load.i32 v0       ; ldr w2, [x0]
             v4 = load.i64 user7 v1 ; ldr x4, [x1]
             v3 = sextend.i64 v2    ; sxtw x3, w2
             return v3              ; ret x3
         }",
    );
}

#[test]
fn loads_change_places_only_if_the_flags_of_both_allow_it() {
    let cases = [
        ("", true),
        ("aligned readonly", true),
        ("can_move", true),
        ("notrap can_move", true),
        ("notrap", false),
        ("notrap aligned readonly", false),
        ("user7 can_move", false),
    ];
    let folds = |first: &str, between: &str| {
        let function = parse(&format!(
            "function %f(i64, i64) -> i64 {{
             block0(v0: i64, v1: i64):
                 v2 = load.i32 {first} v0
                 {between}
                 v3 = sextend.i64 v2
                 return v3
             }}"
        ));
        select(&function).unwrap().contains(&"ldrsw x3, [x0]".to_owned())
    };
    for (first, first_moves) in cases {
        assert!(folds(first, "v4 = iadd v1, v1"), "{first}");
        for (second, second_moves) in cases {
            for load in ["load.i64", "uload8.i64"] {
                let folded = folds(first, &format!("v4 = {load} {second} v1"));
                assert_eq!(folded, first_moves && second_moves, "{first:?}, {load} {second:?}");
            }
        }
    }
}

#[test]
fn a_load_does_not_leave_its_block() {
    selects(
        "function %f(i64, i64) -> i64 {
         block0(v0: i64, v1: i64): ; block0(x0, x1):
             v2 = load.i32 v0      ; ldr w2, [x0]
             jump block1           ; b block1()
         block1:                   ; block1():
             v3 = sextend.i64 v2   ; sxtw x3, w2
             return v3             ; ret x3
         }",
    );
}

#[test]
fn a_load_with_two_users_runs_once() {
    selects(
        "function %f(i64) -> i64, i64 {
         block0(v0: i64):        ; block0(x0):
             v1 = load.i8 v0     ; ldrb w1, [x0]
             v2 = sextend.i64 v1 ; sxtb x2, w1
             v3 = uextend.i64 v1 ; uxtb x3, w1
             return v2, v3       ; ret x2, x3
         }",
    );
}

#[test]
fn a_product_that_is_also_a_block_argument_stays() {
    selects(
        "function %f(i64) -> i64 {
         block0(v0: i64):                    ; block0(x0):
             v1 = imul v0, v0                ; mul x1, x0, x0
             v2 = iadd v1, v0                ; add x2, x1, x0
             brif v2, block1(v0), block1(v1) ; cmp x2, #0
                                             ; b.ne block1(x0)
                                             ; b block1(x1)
         block1(v3: i64):                    ; block1(x3):
             return v3                       ; ret x3
         }",
    );
}

#[test]
fn a_use_through_an_alias_counts() {
    selects(
        "function %f(i64) -> i64, i64 {
         block0(v0: i64):     ; block0(x0):
             v1 = imul v0, v0 ; mul x1, x0, x0
             v2 -> v1
             v3 = iadd v1, v0 ; add x3, x1, x0
             return v2, v3    ; ret x1, x3
         }",
    );
}

#[test]
fn a_carry_does_not_fold_while_the_sum_is_needed() {
    selects(
        "function %f(i64, i64) -> i64 {
         block0(v0: i64, v1: i64):         ; block0(x0, x1):
             v2, v3 = uadd_overflow v0, v1 ; adds x2, x0, x1
                                           ; cset w3, hs
                                           ; tst w3, #255
             v4 = select v3, v0, v1        ; csel x4, x0, x1, ne
             v5 = bxor v2, v4              ; eor x5, x2, x4
             return v5                     ; ret x5
         }",
    );
}

#[test]
fn a_subtraction_does_not_swap() {
    selects(
        "function %f(i64) -> i64 {
         block0(v0: i64):      ; block0(x0):
             v1 = imul v0, v0  ; mul x1, x0, x0
             v2 = isub v1, v0  ; sub x2, x1, x0
             v3 = iconst.i64 1 ; mov x3, #1
             v4 = isub v3, v2  ; sub x4, x3, x2
             return v4         ; ret x4
         }",
    );
}

#[test]
fn an_index_is_scaled_only_by_the_width_of_the_access() {
    selects(
        "function %f(i64, i64) -> i32 {
         block0(v0: i64, v1: i64): ; block0(x0, x1):
             v2 = iconst.i64 3
             v3 = ishl v1, v2      ; lsl x3, x1, #3
             v4 = iadd v0, v3
             v5 = load.i32 v4      ; ldr w5, [x0, x3]
             return v5             ; ret w5
         }",
    );
}

#[test]
fn a_sign_extension_does_not_take_a_load_that_zero_extends() {
    selects(
        "function %f(i64) -> i64 {
         block0(v0: i64):        ; block0(x0):
             v1 = uload8.i32 v0  ; ldrb w1, [x0]
             v2 = sextend.i64 v1 ; sxtw x2, w1
             return v2           ; ret x2
         }",
    );
}

#[test]
fn an_instruction_without_a_view_still_stands_in_the_way() {
    let function = parse(
        "function %f(i64) -> i64 {
         block0(v0: i64):
             v1 = load.i32 v0
             fence
             v2 = sextend.i64 v1
             return v2
         }",
    );
    let extend = Id::Value(Value::from_u32(2));
    let why = Arm::rules().unwrap().explain(&Clif(&function), &Arm::new(&function), extend);
    let why = why.unwrap().to_string();
    assert!(why.contains("Load v1, which may not move past Other inst1"), "{why}");
}

#[test]
fn an_unsupported_instruction_is_named() {
    let cases = [
        ("f32", "v1 = fadd v0, v0", "v1 = fadd.f32 v0, v0"),
        ("i128", "v1 = iadd v0, v0", "v1 = iadd.i128 v0, v0"),
        ("i8", "v1 = ushr v0, v0", "v1 = ushr.i8 v0, v0"),
        ("i64", "v1 = load.i64 big v0", "v1 = load.i64 big v0"),
    ];
    for (ty, line, shown) in cases {
        let text =
            format!("function %f({ty}) -> {ty} {{\nblock0(v0: {ty}):\n{line}\nreturn v1\n}}");
        let error = select(&parse(&text)).unwrap_err();
        assert_eq!(error.to_string(), format!("no rule covers `{shown}`"));
    }
}

#[test]
fn a_malformed_function_is_an_error() {
    let function = parse("function %f(i64) {\nblock0(v0: i64):\nv1 = iadd v0, v0\n}");
    let error = select(&function).unwrap_err().to_string();
    assert!(error.contains("terminator"), "{error}");
}
