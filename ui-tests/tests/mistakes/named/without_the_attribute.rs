use match_runtime::{match_rule, match_rules};
use ui_tests::{Graph, NegNode, Reg, emit};

ui_tests::backend!(Arm);

fn scaled(_: &Graph) -> i64 {
    0
}

#[match_rules]
impl Arm {
    #[match_rule("(Neg (@scaled=s x))")]
    fn lower(&mut self, s: i64) -> Reg {
        emit!(s)
    }
}

fn main() {}
