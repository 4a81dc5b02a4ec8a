use match_runtime::matchable_node;
use ui_tests::Id;

#[matchable_node(id = Id)]
enum Op {
    #[node(ordering(size))]
    Check { x: Id, size: u8 },
}

fn main() {}
