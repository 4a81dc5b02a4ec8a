use match_runtime::matchable_node;
use ui_tests::Id;

#[matchable_node(id = Id)]
enum Op {
    And(Id, Id),
    #[node(name = And)]
    BitAnd(Id, Id),
}

fn main() {}
