use match_runtime::{match_rule, match_rules};
use ui_tests::{AddNode, NegNode, Reg, emit};

ui_tests::backend!(Arm);

#[match_rules]
impl Arm {
    #[match_rule((Neg (Add=sum x y)), provides(sum, sum))]
    fn lower(&mut self) -> (Reg, Reg) {
        emit!()
    }
}

fn main() {}
