use match_runtime::{match_rule as rule, match_rules};
use ui_tests::{AddNode, NegNode, Reg, emit};

ui_tests::backend!(Arm);

#[match_rules]
impl Arm {
    #[rule("(Add x y)")]
    fn add(&mut self, x: Reg, y: Reg) -> Reg { emit!(x, y) }

    #[rule("(Neg x)")]
    fn neg(&mut self, x: Reg) -> Reg { x }
}

fn main() {}
