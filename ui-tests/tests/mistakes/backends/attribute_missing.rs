use match_runtime::{Backend, match_rule, match_rules};
use ui_tests::{AddNode, Graph, NegNode, Reg, emit};

struct Arm;

impl Backend for Arm {
    type Ir = Graph;
    type Value = Reg;
}

#[match_rules]
impl Arm {
    #[match_rule("(Add x y)")]
    fn add(&mut self, x: Reg, y: Reg) -> Reg { emit!(x, y) }
}

#[match_rule("(Neg x)")]
fn neg(_: &mut Arm, x: Reg) -> Reg { x }

fn main() {
    let _ = Arm::rules().unwrap().lower(&Graph::default(), &mut Arm);
}
