use match_runtime::{Backend, match_backend, match_rule, match_rules};
use ui_tests::{Graph, NegNode, Reg};

struct Lower<T>(T);

#[match_backend]
impl<T> Backend for Lower<T> {
    type Ir = Graph;
    type Value = Reg;
}

#[match_rules]
impl<T> Lower<T> {
    #[match_rule("(Neg x)")]
    fn neg(&mut self, x: Reg) -> Reg { x }
}

fn main() {}
