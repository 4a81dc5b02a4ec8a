use match_runtime::{match_pattern, match_rule, match_rules};
use ui_tests::{Graph, Id, LoadNode, MulNode, NegNode, Reg, emit};

ui_tests::backend!(Arm);

#[match_pattern("(Mul x Load=l)", inputs(x))]
fn scaled(_: &Graph, l_address: Id) -> Id {
    l_address
}

#[match_rules]
impl Arm {
    #[match_rule("(Neg (@scaled=s x))")]
    fn lower(&mut self, s: Id) -> Reg {
        emit!(s)
    }
}

fn main() {}
