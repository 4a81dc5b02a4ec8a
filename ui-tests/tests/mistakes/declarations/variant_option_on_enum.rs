use match_runtime::matchable_node;
use ui_tests::Id;

#[matchable_node(id = Id, commutative)]
enum Op {
    And(Id, Id),
}

fn main() {}
