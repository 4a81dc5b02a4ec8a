use match_runtime::{match_rule, match_rules};
use ui_tests::*;

ui_tests::backend!(Arm);

#[match_rules]
impl Arm {
    #[match_rule("((Call Const..) | Neg)")]
    fn lower(&mut self) -> Reg {
        emit!()
    }
}

fn main() {}
