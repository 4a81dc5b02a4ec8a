use match_runtime::{match_rule, match_rules};
use ui_tests::{ConstNode, Reg, SubNode, emit};

ui_tests::backend!(Arm);

#[match_rules]
impl Arm {
    #[match_rule("(Sub Const{value} Const{value})")]
    fn lower(&mut self) -> Reg {
        emit!()
    }
}

fn main() {}
