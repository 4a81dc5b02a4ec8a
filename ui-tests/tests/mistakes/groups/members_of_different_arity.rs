use match_runtime::{match_rule, match_rules, node_group};
use ui_tests::{AddNode, NegNode, Reg, emit};

ui_tests::backend!(Arm);

#[node_group]
enum Alu { Add, Neg }

#[match_rules]
impl Arm {
    #[match_rule("(Alu x y)")]
    fn lower(&mut self, x: Reg, y: Reg) -> Reg { emit!(x, y) }
}

fn main() {}
