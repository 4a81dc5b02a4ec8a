use match_runtime::{match_rule, match_rules};
use ui_tests::{AddNode, ConstNode, NegNode, Reg, emit};

struct Arm;

#[match_rules]
impl Arm {
    #[match_rule("(Add x Const=k)", when = k.value > 0)]
    fn add(&mut self, x: Reg, k: &ConstNode) -> Reg { emit!(x, k) }

    #[match_rule("(Neg x)")]
    fn neg(&mut self, x: Reg) -> Reg { x }
}

fn main() {}
