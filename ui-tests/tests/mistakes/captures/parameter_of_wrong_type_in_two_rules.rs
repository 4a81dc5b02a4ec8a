use match_runtime::{match_rule, match_rules};
use ui_tests::{AddNode, Reg, SubNode, emit};

ui_tests::backend!(Arm);

#[match_rules]
impl Arm {
    #[match_rule("(Add x y)")]
    #[match_rule("(Sub x y)")]
    fn lower(&mut self, x: Reg, y: u32) -> Reg { emit!(x, y) }
}

fn main() {}
