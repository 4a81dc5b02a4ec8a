use match_runtime::{match_rule, match_rules};
use ui_tests::{NegNode, Reg, emit};

ui_tests::backend!(Arm);

#[match_rules]
impl Arm {
    #[match_rule("(Neg x)", when = let Some(name) = self.name())]
    fn lower(&mut self, x: Reg, name: &str) -> Reg { emit!(x, name) }

    fn name(&self) -> Option<&str> { None }
}

fn main() {}
