use match_runtime::match_pattern;
use ui_tests::NegNode;

struct Arm;

impl Arm {
    #[match_pattern("(Neg x)", inputs(x))]
    fn negated(&self) {}
}

fn main() {}
