use match_runtime::{match_rule, match_rules};
use ui_tests::{AddNode, Reg, SubNode};

ui_tests::backend!(Arm);

#[match_rules]
impl Arm {
    #[match_rule("(Add x y) (Sub x y)")]
    fn lower(&mut self) -> Reg {
        unimplemented!()
    }
}

fn main() {}
