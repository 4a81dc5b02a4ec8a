use match_runtime::{match_rule, match_rules};
use ui_tests::{LoadNode, NegNode, Reg, SubNode, emit};

ui_tests::backend!(Arm);

#[match_rules]
impl Arm {
    #[match_rule("(Sub ((Neg x) | (Load x))=n y)")]
    fn lower(&mut self) -> Reg {
        emit!()
    }
}

fn main() {}
