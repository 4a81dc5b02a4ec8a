//! Parses CLIF, selects instructions, and reads or runs them.

mod differential;
mod folds;
mod generator;
mod refusals;
mod simulator;
mod structure;

use cranelift_codegen::ir::Function;

fn parse(text: &str) -> Function {
    cranelift_reader::parse_functions(text).unwrap().remove(0)
}

/// Asserts that the comments of a function, one for each line of code, are what is selected.
#[track_caller]
fn selects(text: &str) {
    let expected = text.lines().filter_map(|line| Some(line.split_once(';')?.1.trim()));
    let code = cranelift_select::select(&parse(text)).unwrap();
    assert_eq!(code.join("\n"), Vec::from_iter(expected).join("\n"));
}

#[test]
fn the_rules_have_no_findings() {
    let findings = cranelift_select::Arm::rules().unwrap().check();
    assert!(findings.is_empty(), "{findings}");
}
