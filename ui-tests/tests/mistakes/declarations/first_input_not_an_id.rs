use match_runtime::matchable_node;
use ui_tests::Id;

#[matchable_node(inputs(amount, x))]
struct ShlNode { amount: u8, x: Id }

fn main() {}
