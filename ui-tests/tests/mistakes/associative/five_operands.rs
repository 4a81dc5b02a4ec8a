use match_runtime::{match_rule, match_rules, matchable_node};
use ui_tests::{Id, Reg, emit};

ui_tests::backend!(Arm);

#[matchable_node(id = Id)]
enum Op {
    #[node(associative)]
    Concat(Id, Id),
    #[node(associative, commutative)]
    Max(Id, Id),
}

#[match_rules]
impl Arm {
    #[match_rule("(Concat a b c d e)")]
    fn lower(&mut self) -> Reg {
        emit!()
    }
}

fn main() {}
