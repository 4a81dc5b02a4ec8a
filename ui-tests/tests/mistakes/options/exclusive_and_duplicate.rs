use match_runtime::{match_rule, match_rules};
use ui_tests::{NegNode, Reg, emit};

ui_tests::backend!(Arm);

#[match_rules]
impl Arm {
    #[match_rule("(Neg x)", duplicate, exclusive)]
    fn lower(&mut self, x: Reg) -> Reg {
        emit!(x)
    }
}

fn main() {}
