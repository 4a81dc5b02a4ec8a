use match_runtime::matchable_node;
use ui_tests::Id;

#[matchable_node(inputs(address), reads, writes)]
struct SwapNode { address: Id }

fn main() {}
