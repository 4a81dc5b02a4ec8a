use match_runtime::{match_rule, match_rules};
use ui_tests::{AddNode, Reg, emit};

ui_tests::backend!(Arm);

#[match_rules]
impl Arm {
    #[match_rule("(Add x y z)")]
    fn lower(&mut self, x: Reg, y: Reg, z: Reg) -> Reg {
        emit!(x, y, z)
    }
}

fn main() {}
