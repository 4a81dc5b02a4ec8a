use match_runtime::{match_rule, match_rules};
use ui_tests::{LoadNode, NegNode, Reg, emit};

ui_tests::backend!(Arm);

#[match_rules]
impl Arm {
    #[match_rule((Neg (Load?=l x)), provides(l))]
    fn lower(&mut self) -> (Reg, Reg) {
        emit!()
    }
}

fn main() {}
