use match_runtime::match_rule;
use ui_tests::{AddNode, Reg, SubNode, emit};

ui_tests::backend!(Arm);

impl Arm {
    #[match_rule("(Add x y)")]
    #[match_rule("(Sub x y)")]
    fn lower(&mut self, x: Reg, y: Reg) -> Reg { emit!(x, y) }
}

fn main() {}
