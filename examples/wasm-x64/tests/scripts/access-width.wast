;; A fold must touch exactly the bytes that the program does, at the point where it does.
(module
  (memory 1 1)
  (global $g (mut i32) (i32.const 1))
  (data (i32.const 65528) "\00\00\00\00\00\00\f8\bf")
  (func $poke (i32.store (i32.const 0) (i32.const 9)) (global.set $g (i32.const 9)))

  ;; The bitwise float instructions would read 16 bytes.
  (func (export "neg") (param i32) (result f64) (f64.neg (f64.load (local.get 0))))
  (func (export "abs") (param i32) (result f64) (f64.abs (f64.load (local.get 0))))
  (func (export "copysign") (param i32) (result f64) (f64.copysign (f64.const 2) (f64.load (local.get 0))))
  (func (export "min") (param i32) (result f64) (f64.min (f64.const 2) (f64.load (local.get 0))))
  (func (export "byte-operand") (param i32) (result i32) (i32.add (local.get 0) (i32.load8_u (local.get 0))))

  ;; Only part of these loads is used, but all of it must be in bounds.
  (func (export "wrap") (param i32) (result i32) (i32.wrap_i64 (i64.load (local.get 0))))
  (func (export "low-byte") (param i32) (result i32) (i32.extend8_s (i32.load (local.get 0))))
  (func (export "low-bit") (param i32) (result i32) (i32.eqz (i32.and (i32.load (local.get 0)) (i32.const 1))))
  (func (export "narrow-update") (param i32) (i32.store8 (local.get 0) (i32.add (i32.load (local.get 0)) (i32.const 1))))
  (func (export "dropped") (param i32) (drop (i32.load (local.get 0))))
  (func (export "not-selected") (param i32) (result i32) (select (i32.load (local.get 0)) (i32.const 1) (i32.const 0)))

  ;; A load must not sink past another trap, a call or the end of its block.
  (func (export "before-division") (param i32 i32) (result i32)
    (i32.add (i32.load (local.get 0)) (i32.div_u (local.get 0) (local.get 1))))
  (func (export "before-call") (result i32)
    (i32.store (i32.const 0) (i32.const 5))
    (global.get $g) (i32.load (i32.const 0)) (call $poke) (i32.add))
  (func (export "before-branch") (param i32 i32) (result i32) (local i32)
    (local.set 2 (i32.load (local.get 0)))
    (if (result i32) (local.get 1) (then (i32.add (local.get 1) (local.get 2))) (else (i32.const 0))))
  (func (export "shared-compare") (param i32) (result i32 i32) (local i32)
    (i32.store (i32.const 0) (i32.const 5))
    (select (i32.const 1) (i32.const 2) (local.tee 1 (i32.eq (i32.load (i32.const 0)) (local.get 0))))
    (i32.store (i32.const 0) (i32.const 6))
    (select (i32.const 3) (i32.const 4) (local.get 1)))

  ;; A scaled index wraps unless its bits show that it cannot.
  (func (export "wrapping-scale") (param i32) (result i32)
    (i32.load offset=65532 (i32.shl (i32.and (local.get 0) (i32.const 0x40000000)) (i32.const 2)))))

(assert_return (invoke "neg" (i32.const 65528)) (f64.const 1.5))
(assert_return (invoke "abs" (i32.const 65528)) (f64.const 1.5))
(assert_return (invoke "copysign" (i32.const 65528)) (f64.const -2))
(assert_return (invoke "min" (i32.const 65528)) (f64.const -1.5))
(assert_return (invoke "byte-operand" (i32.const 65535)) (i32.const 65726))
(assert_return (invoke "wrap" (i32.const 65528)) (i32.const 0))
(assert_trap (invoke "wrap" (i32.const 65532)) "out of bounds memory access")
(assert_trap (invoke "low-byte" (i32.const 65535)) "out of bounds memory access")
(assert_trap (invoke "low-bit" (i32.const 65535)) "out of bounds memory access")
(assert_trap (invoke "narrow-update" (i32.const 65535)) "out of bounds memory access")
(assert_trap (invoke "dropped" (i32.const 65533)) "out of bounds memory access")
(assert_trap (invoke "not-selected" (i32.const 65533)) "out of bounds memory access")
(assert_trap (invoke "before-division" (i32.const -1) (i32.const 0)) "out of bounds memory access")
(assert_return (invoke "before-call") (i32.const 6))
(assert_trap (invoke "before-branch" (i32.const -1) (i32.const 0)) "out of bounds memory access")
(assert_return (invoke "shared-compare" (i32.const 5)) (i32.const 1) (i32.const 3))
(assert_return (invoke "wrapping-scale" (i32.const -1)) (i32.const 0xbff80000))
