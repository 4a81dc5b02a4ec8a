use match_runtime::node_group;
use ui_tests::ConstNode;

#[node_group(fields(value: u8))]
enum Leaf { Const }

fn main() {}
