use match_runtime::{match_rule, match_rules};
use ui_tests::{CallNode, Reg};

ui_tests::backend!(Arm);

#[match_rules]
impl Arm {
    #[match_rule("(Call f [a ..])")]
    fn lower(&mut self) -> Reg {
        unimplemented!()
    }
}

fn main() {}
