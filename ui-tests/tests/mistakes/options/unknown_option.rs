use match_runtime::{match_rule, match_rules};
use ui_tests::{AddNode, ConstNode, Reg, emit};

ui_tests::backend!(Arm);

#[match_rules]
impl Arm {
    #[match_rule("(Add x Const=k)", guard = let Ok(imm) = i8::try_from(k.value))]
    fn lower(&mut self, x: Reg, imm: i8) -> Reg {
        emit!(x, imm)
    }
}

fn main() {}
