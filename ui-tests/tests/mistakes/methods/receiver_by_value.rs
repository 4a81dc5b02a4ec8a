use match_runtime::{match_rule, match_rules};
use ui_tests::{AddNode, Reg, emit};

ui_tests::backend!(Arm);

#[match_rules]
impl Arm {
    #[match_rule("(Add x y)")]
    fn lower(self, x: Reg, y: Reg) -> Reg { emit!(x, y) }
}

fn main() {}
