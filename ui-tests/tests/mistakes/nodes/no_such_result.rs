use match_runtime::{match_rule, match_rules};
use ui_tests::{DivRemNode, NegNode, Reg, emit};

ui_tests::backend!(Arm);

#[match_rules]
impl Arm {
    #[match_rule("(Neg (DivRem.2 x y))")]
    fn lower(&mut self, x: Reg, y: Reg) -> Reg {
        emit!(x, y)
    }
}

fn main() {}
