use match_runtime::{match_rule, match_rules};
use ui_tests::{AddNode, ConstNode, LoadNode, Reg, emit};

ui_tests::backend!(Arm);

#[match_rules]
impl Arm {
    #[match_rule("(Add Const=k Load=k)")]
    fn lower(&mut self, k: &ConstNode) -> Reg {
        emit!(k)
    }
}

fn main() {}
