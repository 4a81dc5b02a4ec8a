use match_runtime::{match_rule, match_rules};
use ui_tests::{NegNode, Reg};

ui_tests::backend!(Arm);

#[match_rules]
impl Arm {
    #[match_rule("(Neg x)")]
    unsafe fn lower(&mut self, x: Reg) -> Reg { x }
}

fn main() {}
