use match_runtime::{match_rule, match_rules};
use ui_tests::{Address, Reg, emit};

ui_tests::backend!(Arm);

struct StoreNode;

#[match_rules]
impl Arm {
    #[match_rule("base")]
    fn base(&mut self, base: Reg, consumer: &StoreNode) -> Address { emit!(base, consumer) }
}

fn main() {}
