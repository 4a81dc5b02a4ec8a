use match_runtime::{match_rule, match_rules};
use ui_tests::{AddNode, Address, LoadNode, Reg, emit};

ui_tests::backend!(Arm);

#[match_rules]
impl Arm {
    #[match_rule("(Add x Load=l)")]
    fn lower(&mut self, x: Reg, l_adress: Address) -> Reg {
        emit!(x, l_adress)
    }
}

fn main() {}
