use match_runtime::matchable_node;
use ui_tests::Id;

#[matchable_node(id = Id)]
enum Op {
    #[node(associative)]
    Sum(Id, Vec<Id>),
}

fn main() {}
