use match_runtime::matchable_node;
use ui_tests::Id;

#[matchable_node(id = Id)]
enum Op {
    #[node(ordering(memory), in_place(memory))]
    Check { x: Id, memory: Id },
}

fn main() {}
