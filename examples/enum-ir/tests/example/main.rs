//! What the example selects, and what it took to make its IR matchable.

use std::process::Command;

/// `src/ir.rs` without the library. It is compiled to show that it stands alone.
#[expect(dead_code)]
mod original;

#[test]
fn only_the_load_after_the_call_folds() {
    let output = Command::new(env!("CARGO_BIN_EXE_enum-ir")).output().unwrap();
    assert!(output.status.success());
    let expected = [
        "load t0, [a0]",
        "call t1, update(a0)",
        "li t2, 3",
        "madd t3, t1, t2, t1",
        "add t4, t3, t0",
        "add t5, t4, [a0]",
        "ret t5",
    ];
    assert_eq!(Vec::from_iter(std::str::from_utf8(&output.stdout).unwrap().lines()), expected);
}

#[test]
fn the_ir_gains_at_most_25_lines_and_no_line_changes() {
    let (before, after) = (include_str!("original.rs"), include_str!("../../src/ir.rs"));
    let mut rest = after.lines();
    for line in before.lines() {
        assert!(rest.any(|kept| kept == line), "changed: {line}");
    }
    let added = after.lines().count() - before.lines().count();
    assert!(added <= 25, "{added} lines");
}
