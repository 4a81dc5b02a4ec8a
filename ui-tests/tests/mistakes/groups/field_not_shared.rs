use match_runtime::{match_rule, match_rules, node_group};
use ui_tests::{CmpNode, Cond, Reg, emit};

ui_tests::backend!(Arm);

#[node_group]
enum Test { Cmp }

#[match_rules]
impl Arm {
    #[match_rule("(Test{cond: Cond::Less} x y)")]
    fn lower(&mut self, x: Reg, y: Reg) -> Reg { emit!(x, y) }
}

fn main() {}
