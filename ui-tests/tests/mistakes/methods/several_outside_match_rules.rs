use match_runtime::match_rule;
use ui_tests::{AddNode, Cond, CmpNode, NegNode, Reg, emit};

ui_tests::backend!(Arm);

impl Arm {
    #[match_rule("(Add x y)")]
    fn add(&mut self, x: Reg, y: Reg) -> Reg { emit!(x, y) }

    #[match_rule("(Neg x)")]
    fn neg(&mut self, x: Reg) -> Reg { x }

    #[match_rule("Cmp=c", when = let Some(Cond::Less) = Some(c.cond))]
    fn less(&mut self) -> Reg { emit!() }
}

fn main() {
    let _ = Arm::rules();
}
