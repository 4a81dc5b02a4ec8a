use match_runtime::node_group;
use ui_tests::{AddNode, SubNode};

#[node_group(fields(kind: u8))]
enum Alu { Add, Sub }

fn main() {}
