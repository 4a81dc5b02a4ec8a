use match_runtime::{match_rule, match_rules};
use ui_tests::*;

ui_tests::backend!(Arm);

#[match_rules]
impl Arm {
    #[match_rule("(Mull x y)")]
    fn mul(&mut self, x: Reg, y: Reg) -> Reg { emit!(x, y) }

    #[match_rule("(Neg x)")]
    fn neg(&mut self, x: u8) -> Reg { emit!(x) }
}

fn main() {}
