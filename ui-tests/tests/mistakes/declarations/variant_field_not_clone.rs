use match_runtime::matchable_node;
use ui_tests::Id;

struct Symbol;

#[matchable_node(id = Id)]
enum Op {
    Global(Symbol),
}

fn main() {}
