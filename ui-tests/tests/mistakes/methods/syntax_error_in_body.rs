use match_runtime::{match_rule, match_rules};
use ui_tests::*;

ui_tests::backend!(Arm);

#[match_rules]
impl Arm {
    #[match_rule("(Neg x)")]
    fn lower(&mut self, x: Reg) -> Reg { let y = x y }
}

fn main() {}
