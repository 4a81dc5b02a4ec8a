use match_runtime::{match_rule, match_rules};
use ui_tests::{AddNode, MulNode, Reg, emit};

ui_tests::backend!(Arm);

#[match_rules]
impl Arm {
    #[match_rule("(Add (Mul a) c)")]
    fn lower(&mut self, a: Reg, c: Reg) -> Reg {
        emit!(a, c)
    }
}

fn main() {}
