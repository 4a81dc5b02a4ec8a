use match_runtime::{match_rule, match_rules};
use ui_tests::{AddNode, MulNode, Reg};

ui_tests::backend!(Arm);

#[match_rules]
impl Arm {
    #[match_rule("(Add (Mul=m m b) c)")]
    fn lower(&mut self) -> Reg {
        unimplemented!()
    }
}

fn main() {}
