use match_runtime::{match_rule, match_rules};
use ui_tests::{LoadNode, NegNode, Reg, emit};

ui_tests::backend!(Arm);

#[match_rules]
impl Arm {
    #[match_rule([(Neg x) (Load=l x)])]
    fn lower(&mut self, l: Reg) -> (Reg, Reg) {
        emit!(l)
    }
}

fn main() {}
