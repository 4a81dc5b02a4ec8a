use match_runtime::{match_rule, match_rules, matchable_node};
use ui_tests::Reg;

ui_tests::backend!(Arm);

#[matchable_node]
union BitsNode { int: u32, float: f32 }

#[match_rules]
impl Arm {
    #[match_rule("Bits")]
    fn bits(&mut self) -> Reg { unimplemented!() }
}

fn main() {}
