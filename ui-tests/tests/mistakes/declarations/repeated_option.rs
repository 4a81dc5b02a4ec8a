use match_runtime::matchable_node;
use ui_tests::Id;

#[matchable_node(inputs(x), inputs(y))]
struct AndNode { x: Id, y: Id }

fn main() {}
