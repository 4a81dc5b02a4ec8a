use match_runtime::matchable_node;
use ui_tests::Id;

#[matchable_node(id = Id)]
enum Op {
    #[node(phi, writes)]
    Merge(Vec<Id>),
}

fn main() {}
