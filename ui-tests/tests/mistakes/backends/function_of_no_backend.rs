use match_runtime::match_rule;
use ui_tests::{NegNode, Reg, emit};

struct Arm;

#[match_rule("(Neg x)")]
fn neg(arm: &mut Arm, x: Reg) -> Reg { emit!(arm, x) }

fn main() {}
