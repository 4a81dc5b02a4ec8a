use match_runtime::match_rule;
use ui_tests::{AddNode, Reg, emit};

#[match_rule("(Add x y)")]
fn lower(x: Reg, y: Reg) -> Reg { emit!(x, y) }

fn main() {}
