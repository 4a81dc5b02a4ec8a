use match_runtime::{match_rule, match_rules};
use ui_tests::{NegNode, Reg};

ui_tests::backend!(Arm);

#[match_rules]
impl Arm {
    #[match_rule("(Neg x)", when = self.claim())]
    fn lower(&mut self, x: Reg) -> Reg { x }

    fn claim(&mut self) -> bool { true }
}

fn main() {}
