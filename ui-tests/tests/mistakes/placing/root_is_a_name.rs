use match_runtime::{match_rule, match_rules};
use ui_tests::{NegNode, Reg, emit};

ui_tests::backend!(Arm);

#[match_rules]
impl Arm {
    #[match_rule([(Neg x) x])]
    fn lower(&mut self) -> (Reg, Reg) {
        emit!()
    }
}

fn main() {}
