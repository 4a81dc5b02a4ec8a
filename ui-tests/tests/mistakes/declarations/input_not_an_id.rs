use match_runtime::matchable_node;
use ui_tests::Id;

#[matchable_node(inputs(x, amount))]
struct ShlNode { x: Id, amount: u8 }

fn main() {}
