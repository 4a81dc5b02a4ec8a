;; Sorts $n pseudo-random numbers by insertion, and returns the two in the middle.
(module
  (memory 1)
  (func (export "run") (param $n i32) (result i64)
    (local $i i32) (local $at i32) (local $new i32) (local $old i32)
    (loop $numbers
      (local.set $new
        (i32.add (i32.mul (local.get $new) (i32.const 1664525)) (i32.const 1013904223)))
      (local.set $at (i32.shl (local.get $i) (i32.const 2)))
      (block $placed
        (loop $shift
          (br_if $placed (i32.eqz (local.get $at)))
          (local.set $old (i32.load (i32.sub (local.get $at) (i32.const 4))))
          (br_if $placed (i32.le_s (local.get $old) (local.get $new)))
          (i32.store (local.get $at) (local.get $old))
          (local.set $at (i32.sub (local.get $at) (i32.const 4)))
          (br $shift)))
      (i32.store (local.get $at) (local.get $new))
      (local.set $i (i32.add (local.get $i) (i32.const 1)))
      (br_if $numbers (i32.lt_u (local.get $i) (local.get $n))))
    (i64.load (i32.shl (local.get $n) (i32.const 1)))))
