use match_runtime::node_group;
use ui_tests::{AddNode, SubNode};

#[node_group]
enum AluNode { Add, Sub }

fn main() {}
