use match_runtime::matchable_node;
use ui_tests::Id;

#[matchable_node(id = Id)]
enum Op {
    #[node(data(state), late(state))]
    Check { x: Id, state: Id },
}

fn main() {}
