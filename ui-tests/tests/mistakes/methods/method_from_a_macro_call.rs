use match_runtime::{match_rule, match_rules};
use ui_tests::{NegNode, Reg};

ui_tests::backend!(Arm);

macro_rules! unary {
    ($name:ident $pattern:literal) => {
        #[match_rule($pattern)]
        fn $name(&mut self, x: Reg) -> Reg { x }
    };
}

#[match_rules]
impl Arm {
    unary!(neg "(Neg x)");
}

fn main() {}
