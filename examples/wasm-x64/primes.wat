;; Counts the primes below a limit of at most 1,000,000, with the sieve of Eratosthenes.
(module
  (memory 16)
  (func (export "primes") (param $limit i32) (result i32)
    (local $n i32) (local $multiple i32) (local $count i32)
    (local.set $n (i32.const 2))
    (loop $candidates
      (if (i32.lt_u (local.get $n) (local.get $limit))
        (then
          (if (i32.eqz (i32.load8_u (local.get $n)))
            (then
              (local.set $count (i32.add (local.get $count) (i32.const 1)))
              (local.set $multiple (local.get $n))
              (loop $multiples
                (i32.store8 (local.get $multiple) (i32.const 1))
                (local.set $multiple (i32.add (local.get $multiple) (local.get $n)))
                (br_if $multiples (i32.lt_u (local.get $multiple) (local.get $limit))))))
          (local.set $n (i32.add (local.get $n) (i32.const 1)))
          (br $candidates))))
    (local.get $count)))
