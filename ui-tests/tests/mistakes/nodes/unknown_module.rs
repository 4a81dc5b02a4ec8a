use match_runtime::{match_rule, match_rules};
use ui_tests::{AddNode, Reg, emit};

ui_tests::backend!(Arm);

#[match_rules]
impl Arm {
    #[match_rule("(Add (simd::Mul a b) c)")]
    fn lower(&mut self, a: Reg, b: Reg, c: Reg) -> Reg {
        emit!(a, b, c)
    }
}

fn main() {}
