use match_runtime::matchable_node;
use ui_tests::Id;

#[matchable_node(inputs(address), shareable, reads)]
struct PeekNode { address: Id }

fn main() {}
