use match_runtime::{match_rule, match_rules};
use ui_tests::{AddNode, ConstNode, Reg, emit};

ui_tests::backend!(Arm);

#[match_rules]
impl Arm {
    #[match_rule("(Add x Const=k)", when = k.valeu > 0)]
    fn lower(&mut self, y: Reg) -> Reg {
        emit!(y)
    }
}

fn main() {}
