use match_runtime::{match_rule, match_rules};
use ui_tests::{AddNode, ConstNode, Reg};

ui_tests::backend!(Arm);

const ZERO: i64 = 0;

#[match_rules]
impl Arm {
    #[match_rule("(Add x Const{value: ZER0})")]
    fn lower(&mut self, x: Reg) -> Reg { x }
}

fn main() {}
