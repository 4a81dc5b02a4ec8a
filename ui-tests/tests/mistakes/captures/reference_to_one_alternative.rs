use match_runtime::{match_rule, match_rules};
use ui_tests::{AddNode, Reg, SubNode, emit};

ui_tests::backend!(Arm);

#[match_rules]
impl Arm {
    #[match_rule("(Add|Sub=op x y)")]
    fn lower(&mut self, op: &AddNode) -> Reg {
        emit!(op)
    }
}

fn main() {}
