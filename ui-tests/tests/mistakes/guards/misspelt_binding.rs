use match_runtime::{match_rule, match_rules};
use ui_tests::{AddNode, ConstNode, Reg, emit};

ui_tests::backend!(Arm);

#[match_rules]
impl Arm {
    #[match_rule("(Add x Const=k)", when = let Ok(small) = i8::try_from(k.value))]
    fn lower(&mut self, x: Reg, smal: i8) -> Reg {
        emit!(x, smal)
    }
}

fn main() {}
