;; Instances that share functions, memories, tables and globals.
(module $provider
  (memory (export "memory") 1 3)
  (table (export "table") 2 4 funcref)
  (global $counter (export "counter") (mut i64) (i64.const 40))
  (data (i32.const 0) "\0b")
  (elem (i32.const 0) $peek)
  (func $peek (export "peek") (result i32) (i32.load8_u (i32.const 0)))
  (func (export "call") (param i32) (result i32) (call_indirect (result i32) (local.get 0)))
  (func (export "size") (result i32) (memory.size)))
(register "provider")

;; A call into another instance uses that one's memory, and then the caller's again.
(module
  (import "provider" "peek" (func $peek (result i32)))
  (import "provider" "table" (table 1 funcref))
  (import "provider" "counter" (global $counter (mut i64)))
  (import "spectest" "global_i32" (global $base i32))
  (memory 1)
  (data (global.get $base) "\64")
  (elem (i32.const 1) $sum)
  (func $sum (result i32) (i32.add (call $peek) (i32.load8_u (global.get $base))))
  (func $start (global.set $counter (i64.add (global.get $counter) (i64.const 2))))
  (start $start))
(assert_return (invoke $provider "call" (i32.const 1)) (i32.const 111))
(assert_return (get $provider "counter") (i64.const 42))

(module
  (import "provider" "memory" (memory 1))
  (func (export "grow") (param i32) (result i32) (memory.grow (local.get 0))))
(assert_return (invoke "grow" (i32.const 2)) (i32.const 1))
(assert_return (invoke "grow" (i32.const 1)) (i32.const -1))
(assert_return (invoke $provider "size") (i32.const 3))

;; What a failed instantiation wrote stays, and its functions can still be called.
(assert_trap
  (module
    (import "provider" "memory" (memory 1))
    (import "provider" "table" (table 1 funcref))
    (func $seven (result i32) (i32.const 7))
    (elem (i32.const 0) $seven)
    (data (i32.const 0) "\0c")
    (data (i32.const -1) "ab"))
  "out of bounds memory access")
(assert_return (invoke $provider "call" (i32.const 0)) (i32.const 7))
(assert_return (invoke $provider "peek") (i32.const 12))
(assert_trap (module (func $start unreachable) (start $start)) "unreachable")
(assert_trap (module (table 1 funcref) (elem (i32.const 2))) "out of bounds table access")

(assert_unlinkable (module (import "nobody" "f" (func))) "unknown import")
(assert_unlinkable (module (import "provider" "absent" (func))) "unknown import")
(assert_unlinkable (module (import "provider" "peek" (func))) "incompatible import type")
(assert_unlinkable (module (import "provider" "peek" (memory 1))) "incompatible import type")
(assert_unlinkable (module (import "provider" "memory" (memory 4))) "incompatible import type")
(assert_unlinkable (module (import "provider" "memory" (memory 1 2))) "incompatible import type")
(assert_unlinkable (module (import "provider" "table" (table 1 externref))) "incompatible import type")
(assert_unlinkable (module (import "provider" "counter" (global i64))) "incompatible import type")
