use match_runtime::{match_pattern, match_rule, match_rules};
use ui_tests::{CallNode, Graph, Id, NegNode, Reg, emit};

ui_tests::backend!(Arm);

#[match_pattern("(Call x args..)", inputs(x))]
fn scaled(_: &Graph, args: Vec<Id>) -> usize {
    args.len()
}

#[match_rules]
impl Arm {
    #[match_rule("(Neg (@scaled=s x))")]
    fn lower(&mut self, s: usize) -> Reg {
        emit!(s)
    }
}

fn main() {}
