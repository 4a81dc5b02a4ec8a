use match_runtime::{match_rule, match_rules};
use ui_tests::*;

ui_tests::backend!(Arm);

#[match_rules]
impl Arm {
    #[match_rule("(Add (Mull a b) (Neg c d))")]
    fn lower(&mut self) -> Reg {
        unimplemented!()
    }
}

fn main() {}
