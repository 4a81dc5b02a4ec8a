use match_runtime::{match_rule, match_rules};
use ui_tests::{ConstNode, Reg, emit};

ui_tests::backend!(Arm);

#[match_rules]
impl Arm {
    #[match_rule("Const{value: [1, 0]}")]
    fn lower(&mut self) -> Reg {
        emit!()
    }
}

fn main() {}
