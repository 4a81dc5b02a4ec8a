;; Counts the primes below $n, with one byte for each number.
(module
  (memory 64)
  (func (export "run") (param $n i32) (result i64)
    (local $p i32) (local $multiple i32) (local $count i64)
    (memory.fill (i32.const 0) (i32.const 0) (local.get $n))
    (local.set $p (i32.const 2))
    (loop $numbers
      (if (i32.eqz (i32.load8_u (local.get $p)))
        (then
          (local.set $count (i64.add (local.get $count) (i64.const 1)))
          (local.set $multiple (local.get $p))
          (loop $strike
            (i32.store8 (local.get $multiple) (i32.const 1))
            (local.set $multiple (i32.add (local.get $multiple) (local.get $p)))
            (br_if $strike (i32.lt_u (local.get $multiple) (local.get $n))))))
      (local.set $p (i32.add (local.get $p) (i32.const 1)))
      (br_if $numbers (i32.lt_u (local.get $p) (local.get $n))))
    (local.get $count)))
