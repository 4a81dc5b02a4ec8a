use match_runtime::matchable_node;
use ui_tests::Id;

#[matchable_node(inputs(adress), reads, writes)]
struct SwapNode { address: Id }

fn main() {}
