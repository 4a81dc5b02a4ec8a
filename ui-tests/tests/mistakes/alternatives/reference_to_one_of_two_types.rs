use match_runtime::{match_rule, match_rules};
use ui_tests::{LoadNode, NegNode, Reg, emit};

ui_tests::backend!(Arm);

#[match_rules]
impl Arm {
    #[match_rule("((Neg=n x) | (Load=n x))")]
    fn lower(&mut self, n: &NegNode) -> Reg {
        emit!(n)
    }
}

fn main() {}
