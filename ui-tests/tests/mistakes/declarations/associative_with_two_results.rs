use match_runtime::matchable_node;
use ui_tests::Id;

#[matchable_node(id = Id)]
enum Op {
    #[node(associative, results = 2)]
    Sum(Id, Id),
}

fn main() {}
