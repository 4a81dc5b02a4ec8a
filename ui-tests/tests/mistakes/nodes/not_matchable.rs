use match_runtime::{match_rule, match_rules};
use ui_tests::{Id, Reg, emit};

ui_tests::backend!(Arm);

struct ShlNode {
    x: Id,
}

#[match_rules]
impl Arm {
    #[match_rule("(Shl=s x)", when = s.x == Id(0))]
    fn lower(&mut self, x: Reg, s: &ShlNode) -> Reg { emit!(x, s) }
}

fn main() {}
