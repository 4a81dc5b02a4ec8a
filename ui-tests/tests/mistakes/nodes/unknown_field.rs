use match_runtime::{match_rule, match_rules};
use ui_tests::{AddNode, ConstNode, Reg, emit};

ui_tests::backend!(Arm);

#[match_rules]
impl Arm {
    #[match_rule("(Add x Const{valeu: 1})")]
    fn lower(&mut self, x: Reg) -> Reg {
        emit!(x)
    }
}

fn main() {}
