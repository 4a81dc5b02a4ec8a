use match_runtime::{match_rule, match_rules, matchable_node};
use ui_tests::{Id, Reg, emit};

ui_tests::backend!(Arm);

#[matchable_node(inputs(x))]
struct AndNode { x: Id, y: Id }

#[match_rules]
impl Arm {
    #[match_rule("(And x y)")]
    fn and(&mut self, x: Reg, y: Reg) -> Reg { emit!(x, y) }
}

fn main() {}
