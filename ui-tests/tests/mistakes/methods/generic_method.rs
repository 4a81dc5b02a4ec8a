use match_runtime::{match_rule, match_rules};
use ui_tests::NegNode;

ui_tests::backend!(Arm);

#[match_rules]
impl Arm {
    #[match_rule("(Neg x)")]
    fn lower<T>(&mut self, x: T) -> T { x }
}

fn main() {}
