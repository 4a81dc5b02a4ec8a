use match_runtime::matchable_node;
use ui_tests::Id;

#[matchable_node(id = Id)]
enum Op {
    #[node(phi, results = 2)]
    Merge(Vec<Id>),
}

fn main() {}
