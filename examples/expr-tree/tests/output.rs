//! The program's output.

use std::process::Command;

#[test]
fn it_simplifies_and_then_lowers() {
    let output = Command::new(env!("CARGO_BIN_EXE_expr-tree")).output().unwrap();
    let expected = [
        r#"Return(Some(Call("max", [Number(0), Sub(Variable('a'), Add(Variable('a'), Number(2)))])))"#,
        "t0 = add a, 2",
        "t1 = sub a, t0",
        "t2 = max 0, t1",
        "t3 = return t2",
    ];
    assert_eq!(String::from_utf8(output.stdout).unwrap().lines().collect::<Vec<_>>(), expected);
}
