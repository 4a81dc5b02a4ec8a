use match_runtime::matchable_node;
use ui_tests::Id;

#[matchable_node]
enum Op {
    #[node(commutative)]
    And(Id, Id),
    Not(Id),
}

fn main() {}
