use match_runtime::{match_rule, match_rules};
use ui_tests::{AddNode, Reg, emit};

ui_tests::backend!(Arm);

#[match_rules]
impl Arm {
    #[match_rule("(Add x rest..)")]
    fn lower(&mut self, x: Reg, rest: Vec<Reg>) -> Reg {
        emit!(x, rest)
    }
}

fn main() {}
