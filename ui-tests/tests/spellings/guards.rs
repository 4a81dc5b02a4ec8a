//! Names that mean one thing in a pattern and another in Rust.

use match_runtime::{match_rule, match_rules};
use ui_tests::{ConstNode, MulNode, Reg};

use crate::patterns::graph;

struct Arm(bool);

#[match_runtime::match_backend]
impl match_runtime::Backend for Arm {
    type Ir = ui_tests::Graph;
    type Value = Reg;
}

#[match_rules]
impl Arm {
    #[match_rule("(ui_tests::Add (Mul self _) Const)", when = self.0)]
    fn add(&mut self) -> Reg {
        self.0 = false;
        Reg::default()
    }
}

ui_tests::constant_rule!(Arm);

#[test]
fn self_in_a_guard_is_the_backend() {
    let rules = Arm::rules().unwrap();
    assert!(rules.lower(&graph(), &mut Arm(true)).is_ok());
    assert!(rules.lower(&graph(), &mut Arm(false)).is_err());
}

#[test]
fn dollar_crate_is_the_crate_of_the_macro() {
    let mut graph = ui_tests::Graph::default();
    let _ = graph.add(ConstNode { value: 1 });
    assert!(Arm::rules().unwrap().lower(&graph, &mut Arm(false)).is_ok());
}
