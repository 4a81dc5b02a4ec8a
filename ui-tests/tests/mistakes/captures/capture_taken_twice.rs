use match_runtime::{match_rule, match_rules};
use ui_tests::{Address, NegNode, Reg, emit};

ui_tests::backend!(Arm);

#[match_rules]
impl Arm {
    #[match_rule("(Neg x)")]
    fn lower(&mut self, x: Reg, _x: Address) -> Reg {
        emit!(x, _x)
    }
}

fn main() {}
