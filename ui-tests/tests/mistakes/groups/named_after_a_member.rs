use match_runtime::node_group;
use ui_tests::SubNode;

#[node_group]
enum Add { Add, Sub }

fn main() {}
