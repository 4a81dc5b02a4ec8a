use match_runtime::{match_rule, match_rules};
use ui_tests::{Id, LoadNode, NegNode, Reg, emit};

ui_tests::backend!(Arm);

#[match_rules]
impl Arm {
    #[match_rule("(Load (Neg?=n x))")]
    fn lower(&mut self, n_id: Id) -> Reg {
        emit!(n_id)
    }
}

fn main() {}
