use match_runtime::match_rule;
use ui_tests::{NegNode, Reg};

ui_tests::backend!(Arm);

#[match_rule]
impl Arm {
    #[match_rule("(Neg x)")]
    fn lower(&mut self, x: Reg) -> Reg { x }
}

fn main() {}
