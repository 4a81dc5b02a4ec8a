use match_runtime::{match_rule, match_rules};
use ui_tests::{MulNode, Reg, emit};

ui_tests::backend!(Arm);

#[match_rules]
impl Arm {
    #[match_rule("(Mul a b c)")]
    fn lower(&mut self) -> Reg {
        emit!()
    }
}

fn main() {}
