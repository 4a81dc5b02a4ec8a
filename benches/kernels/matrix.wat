;; Squares an $n by $n matrix of f64, and adds up the product's elements.
(module
  (memory 16)
  (func (export "run") (param $n i32) (result i64)
    (local $i i32) (local $j i32) (local $k i32) (local $dot f64) (local $total f64)
    (loop $fill
      (f64.store (i32.shl (local.get $k) (i32.const 3))
        (f64.convert_i32_s (i32.and (local.get $k) (i32.const 15))))
      (local.set $k (i32.add (local.get $k) (i32.const 1)))
      (br_if $fill (i32.lt_u (local.get $k) (i32.mul (local.get $n) (local.get $n)))))
    (loop $rows
      (local.set $j (i32.const 0))
      (loop $columns
        (local.set $k (i32.const 0))
        (local.set $dot (f64.const 0))
        (loop $terms
          (local.set $dot (f64.add (local.get $dot) (f64.mul
            (f64.load (i32.shl
              (i32.add (i32.mul (local.get $i) (local.get $n)) (local.get $k)) (i32.const 3)))
            (f64.load (i32.shl
              (i32.add (i32.mul (local.get $k) (local.get $n)) (local.get $j)) (i32.const 3))))))
          (local.set $k (i32.add (local.get $k) (i32.const 1)))
          (br_if $terms (i32.lt_u (local.get $k) (local.get $n))))
        (local.set $total (f64.add (local.get $total) (local.get $dot)))
        (local.set $j (i32.add (local.get $j) (i32.const 1)))
        (br_if $columns (i32.lt_u (local.get $j) (local.get $n))))
      (local.set $i (i32.add (local.get $i) (i32.const 1)))
      (br_if $rows (i32.lt_u (local.get $i) (local.get $n))))
    (i64.trunc_f64_s (local.get $total))))
