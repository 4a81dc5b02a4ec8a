//! Our own `.wast` scripts pass, and the runner notices what should not.

use std::path::PathBuf;

use wasm_x64::{Compiler, Features, Report, Strategy};

use crate::{compiler, compilers, files, in_crate};

pub fn run_all(compiler: &Compiler, scripts: &[PathBuf]) -> Report {
    let mut report = Report::default();
    for script in scripts {
        let text = std::fs::read_to_string(script).unwrap();
        report.run(compiler, &script.display().to_string(), &text).unwrap();
    }
    report
}

#[test]
fn scripts_pass_with_every_compiler() {
    let scripts = files(&in_crate("tests/scripts"), "wast");
    let count = |script| {
        let text = std::fs::read_to_string(script).unwrap();
        ["(assert_return", "(assert_trap", "(assert_exhaustion"]
            .map(|head| text.matches(head).count())
    };
    let passed = scripts.iter().flat_map(count).sum();
    for compiler in compilers() {
        assert_eq!(run_all(&compiler, &scripts), Report { passed, ..Report::default() });
    }
}

#[test]
fn wrong_assertions_fail_at_their_lines() {
    let script = r#"(module (func (export "one") (result i32) i32.const 1) (func (export "stop") unreachable)
                            (func (export "nan") (result f32) f32.const nan:0x200000))
        (assert_return (invoke "one") (i32.const 2))
        (assert_return (invoke "one") (i64.const 1))
        (assert_return (invoke "one"))
        (assert_trap (invoke "one") "unreachable")
        (assert_trap (invoke "stop") "integer overflow")
        (assert_exhaustion (invoke "stop") "call stack exhausted")
        (assert_return (invoke "nan") (f32.const nan:arithmetic))
        (assert_return (invoke "absent"))
        (assert_invalid (module) "type mismatch")
        (assert_unlinkable (module) "unknown import")
        (module (func (result i32)))
        (assert_return (invoke "one") (i32.const 1))"#;
    let mut report = Report::default();
    report.run(&compiler(Strategy::Greedy, Features::host()), "x.wast", script).unwrap();
    assert_eq!(report.to_string(), "0 passed, 11 failed, 1 skipped");
    for (line, failure) in (3..).zip(&report.failures) {
        assert!(failure.starts_with(&format!("x.wast:{line}: ")), "{failure}");
    }
}
