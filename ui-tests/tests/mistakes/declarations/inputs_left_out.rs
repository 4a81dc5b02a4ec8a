use match_runtime::matchable_node;
use ui_tests::Id;

#[matchable_node]
struct AndNode { x: Id, y: Id }

fn main() {}
