use match_runtime::{match_rule, match_rules};
use ui_tests::{AddNode, Reg, SubNode, emit};

ui_tests::backend!(Arm);

#[match_rules]
impl Arm {
    #[match_rule("(Add left right)")]
    #[match_rule("(Sub left right)")]
    fn lower(&mut self, left: Reg, rigth: Reg) -> Reg { emit!(left, rigth) }
}

fn main() {}
