use match_runtime::{match_pattern, match_rule, match_rules};
use ui_tests::{CallNode, ConstNode, Graph, NegNode, Reg, emit};

ui_tests::backend!(Arm);

#[match_pattern("(Call Const{value} x..)", inputs(x))]
fn scaled(_: &Graph, value: i64) -> i64 {
    value
}

#[match_rules]
impl Arm {
    #[match_rule("(Neg (@scaled=s x))")]
    fn lower(&mut self, s: i64) -> Reg {
        emit!(s)
    }
}

fn main() {}
