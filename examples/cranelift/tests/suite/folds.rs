//! Instructions that cover several of Cranelift's.

use crate::selects;

#[test]
fn multiply_add_in_either_order_and_multiply_subtract() {
    selects(
        "function %f(i64, i64) -> i64 {
         block0(v0: i64, v1: i64): ; block0(x0, x1):
             v2 = imul v0, v1
             v3 = iadd v2, v0      ; madd x3, x0, x1, x0
             v4 = imul v1, v1
             v5 = iadd v3, v4      ; madd x5, x1, x1, x3
             v6 = imul v0, v0
             v7 = isub v5, v6      ; msub x7, x0, x0, x5
             return v7             ; ret x7
         }",
    );
}

#[test]
fn shifted_operands_take_their_amount_modulo_the_width() {
    selects(
        "function %f(i32, i32) -> i32 {
         block0(v0: i32, v1: i32): ; block0(w0, w1):
             v2 = iconst.i32 35
             v3 = ishl v0, v2
             v4 = iadd v3, v1      ; add w4, w1, w0, lsl #3
             v5 = sshr v1, v2
             v6 = bxor v4, v5      ; eor w6, w4, w1, asr #3
             v7 = ushr v0, v2
             v8 = isub v6, v7      ; sub w8, w6, w0, lsr #3
             return v8             ; ret w8
         }",
    );
}

#[test]
fn extended_operands() {
    selects(
        "function %f(i64, i32, i8) -> i64 {
         block0(v0: i64, v1: i32, v2: i8): ; block0(x0, w1, w2):
             v3 = uextend.i64 v2
             v4 = iadd v3, v0              ; add x4, x0, w2, uxtb
             v5 = sextend.i64 v1
             v6 = iconst.i64 4
             v7 = ishl v5, v6
             v8 = isub v4, v7              ; sub x8, x4, w1, sxtw #4
             return v8                     ; ret x8
         }",
    );
}

#[test]
fn immediates_up_to_twelve_bits() {
    selects(
        "function %f(i32) -> i32 {
         block0(v0: i32):         ; block0(w0):
             v1 = iconst.i32 4095
             v2 = iadd v1, v0     ; add w2, w0, #4095
             v3 = iconst.i32 -4095
             v4 = iadd v2, v3     ; sub w4, w2, #4095
             v5 = iconst.i32 4096 ; mov w5, #4096
             v6 = iadd v4, v5     ; add w6, w4, w5
             return v6            ; ret w6
         }",
    );
}

#[test]
fn addresses_with_a_displacement() {
    selects(
        "function %f(i64) -> i64, i32, i16 {
         block0(v0: i64):           ; block0(x0):
             v1 = iconst.i64 32752
             v2 = iadd v0, v1
             v3 = load.i64 v2+8     ; ldr x3, [x0, #32760]
             v4 = sload8.i32 v0-256 ; ldrsb w4, [x0, #-256]
                                    ; mov x6, #257
             v5 = load.i16 v0+257   ; ldrh w5, [x0, x6]
             return v3, v4, v5      ; ret x3, w4, w5
         }",
    );
}

#[test]
fn addresses_with_an_index() {
    selects(
        "function %f(i64, i64, i32) {
         block0(v0: i64, v1: i64, v2: i32): ; block0(x0, x1, w2):
             v3 = iadd v0, v1
             istore8 v1, v3                 ; strb w1, [x0, x1]
             v4 = iconst.i64 2
             v5 = ishl v1, v4
             v6 = iadd v5, v0
             store v2, v6                   ; str w2, [x0, x1, lsl #2]
             v7 = sextend.i64 v2
             v8 = ishl v7, v4
             v9 = iadd v0, v8
             istore32 v1, v9                ; str w1, [x0, w2, sxtw #2]
             return                         ; ret
         }",
    );
}

#[test]
fn a_load_and_a_store_both_fold_their_shared_address() {
    selects(
        "function %f(i64, i32) {
         block0(v0: i64, v1: i32): ; block0(x0, w1):
             v2 = uextend.i64 v1
             v3 = iadd v0, v2
             v4 = load.i32 v3      ; ldr w4, [x0, w1, uxtw #0]
             v5 = iadd v4, v1      ; add w5, w4, w1
             store v5, v3          ; str w5, [x0, w1, uxtw #0]
             return                ; ret
         }",
    );
}

#[test]
fn an_extension_takes_its_load_past_another_load() {
    selects(
        "function %f(i64) -> i64, i64 {
         block0(v0: i64):        ; block0(x0):
             v1 = load.i16 v0
             v2 = load.i64 v0+8  ; ldr x2, [x0, #8]
             v3 = sextend.i64 v1 ; ldrsh x3, [x0]
             return v2, v3       ; ret x2, x3
         }",
    );
}

#[test]
fn compare_and_branch_mirrors_a_constant_on_the_left() {
    selects(
        "function %f(i32) {
         block0(v0: i32):            ; block0(w0):
             v1 = iconst.i32 5
             v2 = icmp slt v1, v0    ; cmp w0, #5
             brif v2, block1, block2 ; b.gt block1()
                                     ; b block2()
         block2:                     ; block2():
             trap user1              ; udf user1
         block1:                     ; block1():
             return                  ; ret
         }",
    );
}

#[test]
fn branches_on_zero_and_on_a_bit() {
    selects(
        "function %f(i64) {
         block0(v0: i64):            ; block0(x0):
             v1 = iconst.i64 0
             v2 = icmp eq v1, v0
             brif v2, block2, block1 ; cbz x0, block2()
                                     ; b block1()
         block1:                     ; block1():
             v3 = iconst.i64 64
             v4 = band v3, v0
             brif v4, block2, block1 ; tbnz x0, #6, block2()
                                     ; b block1()
         block2:                     ; block2():
             return                  ; ret
         }",
    );
}

#[test]
fn each_user_of_a_comparison_sets_the_flags_right_before_itself() {
    selects(
        "function %f(i64, i64) -> i64 {
         block0(v0: i64, v1: i64):         ; block0(x0, x1):
             v2 = icmp ult v0, v1
             v3, v4 = uadd_overflow v0, v1 ; adds x3, x0, x1
                                           ; cset w4, hs
                                           ; cmp x0, x1
             v5 = select v2, v3, v0        ; csel x5, x3, x0, lo
                                           ; cmp x0, x1
             v6 = select v2, v1, v5        ; csel x6, x1, x5, lo
             return v6                     ; ret x6
         }",
    );
}

#[test]
fn a_call_through_a_known_address_is_direct() {
    selects(
        "function %f(i64) -> i64 {
             sig0 = (i64) -> i64
             fn0 = %g sig0
         block0(v0: i64):                    ; block0(x0):
             v1 = func_addr.i64 fn0          ; adr x1, %g
             v2 = call_indirect sig0, v1(v1) ; bl %g(x1) -> (x2)
             v3 = call_indirect sig0, v0(v2) ; blr x0(x2) -> (x3)
             return v3                       ; ret x3
         }",
    );
}

#[test]
fn an_add_and_the_branch_on_its_carry_are_two_instructions_while_the_sum_lives_on() {
    selects(
        "function %f(i64, i64) -> i64 {
        block0(v0: i64, v1: i64):                ; block0(x0, x1):
            v2, v3 = uadd_overflow v0, v1        ; adds x2, x0, x1
            brif v3, block1, block1              ; b.hs block1()
                                                 ; b block1()
        block1:                                  ; block1():
            return v2                            ; ret x2
        }",
    );
}

#[test]
fn adjacent_loads_become_a_pair_in_either_order() {
    selects(
        "function %f(i64) -> i64, i64 {
        block0(v0: i64):                         ; block0(x0):
            v1 = load.i64 v0+24
            v2 = imul v1, v1
            v3 = load.i64 v0+16                  ; ldp x3, x1, [x0, #16]
                                                 ; mul x2, x1, x1
            return v2, v3                        ; ret x2, x3
        }",
    );
}
