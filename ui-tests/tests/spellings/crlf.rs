//! This file has CRLF line ends.

use match_runtime::{Backend, match_backend, match_rule, match_rules};
use ui_tests::{AddNode, ConstNode, Graph, MulNode};

struct Arm(Vec<i64>);

#[match_backend]
impl Backend for Arm {
    type Ir = Graph;
    type Value = ();
}

#[match_rules]
impl Arm {
    #[match_rule(
        r#"
        (Add
            // Two factors, "a" and "b".
            (Mul Const{value: ..=1}=a Const{value: 2..}=b)

            Const{
                value: 3 | 4,
            }=c)
        "#,
        when = a.value < b.value
    )]
    fn madd(&mut self, a: &ConstNode, b: &ConstNode, c: &ConstNode) -> [(); 1] {
        self.0.extend([a.value, b.value, c.value]);
        [()]
    }
}

#[test]
fn a_pattern_spans_lines() {
    assert!(include_str!("crlf.rs").contains("\r\n"));
    let mut arm = Arm(Vec::new());
    let _ = Arm::rules().unwrap().lower(&crate::patterns::graph(), &mut arm).unwrap();
    assert_eq!(arm.0, [1, 2, 3]);
}
