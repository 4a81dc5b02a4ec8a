;; Hashes the numbers up to $n, and counts them in 1,021 buckets.
(module
  (memory 1)
  (func (export "run") (param $n i32) (result i64)
    (local $h i32) (local $bucket i32) (local $sum i64)
    (memory.fill (i32.const 0) (i32.const 0) (i32.const 4096))
    (loop $numbers
      (local.set $h (i32.rotl (i32.mul (local.get $n) (i32.const 0x2c1b3c6d)) (i32.const 13)))
      (local.set $h (i32.xor (local.get $h) (i32.shr_u (local.get $h) (i32.const 15))))
      (local.set $h (i32.add (i32.mul (local.get $h) (i32.const 5)) (i32.const 12345)))
      (local.set $bucket (i32.shl (i32.rem_u (local.get $h) (i32.const 1021)) (i32.const 2)))
      (i32.store (local.get $bucket) (i32.add (i32.load (local.get $bucket)) (i32.const 1)))
      (local.set $sum (i64.add (local.get $sum) (i64.extend_i32_u (local.get $h))))
      (br_if $numbers (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
    (i64.add (local.get $sum) (i64.load (i32.const 0)))))
