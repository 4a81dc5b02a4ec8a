use match_runtime::{match_rule, match_rules, node_group};
use ui_tests::{AddNode, Reg, SubNode, emit};

ui_tests::backend!(Arm);

#[node_group]
enum Alu { Add, Sub }

#[match_rules]
impl Arm {
    #[match_rule("(Alu=op x y)")]
    fn lower(&mut self, op: &Alu) -> Reg { emit!(op) }
}

fn main() {}
