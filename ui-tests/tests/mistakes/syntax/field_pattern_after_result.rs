use match_runtime::{match_rule, match_rules};
use ui_tests::{AddNode, ConstNode, Reg};

ui_tests::backend!(Arm);

#[match_rules]
impl Arm {
    #[match_rule("(Add x Const.1{value: 1})")]
    fn lower(&mut self) -> Reg {
        unimplemented!()
    }
}

fn main() {}
