use match_runtime::matchable_node;
use ui_tests::Id;

#[matchable_node(id = Id)]
enum Op {
    #[node(inputs(x, state), late(state))]
    Check { x: Id, state: Id },
}

fn main() {}
