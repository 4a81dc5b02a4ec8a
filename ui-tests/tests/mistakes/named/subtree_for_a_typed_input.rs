use match_runtime::{match_pattern, match_rule, match_rules};
use ui_tests::{ConstNode, Graph, LoadNode, MulNode, NegNode, Reg, emit};

ui_tests::backend!(Arm);

#[match_pattern("(Mul=m _ Const{value})", inputs(m))]
fn scaled(_: &Graph, value: i64) -> i64 {
    value
}

#[match_rules]
impl Arm {
    #[match_rule("(Neg (@scaled (Load p)))")]
    fn lower(&mut self) -> Reg {
        emit!()
    }
}

fn main() {}
