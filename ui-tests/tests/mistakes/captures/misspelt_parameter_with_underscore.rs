use match_runtime::{match_rule, match_rules};
use ui_tests::{AddNode, Reg, emit};

ui_tests::backend!(Arm);

#[match_rules]
impl Arm {
    #[match_rule("(Add=add add_left add_right)")]
    fn lower(&mut self, add_left: Reg, add_rigth: Reg) -> Reg {
        emit!(add_left, add_rigth)
    }
}

fn main() {}
