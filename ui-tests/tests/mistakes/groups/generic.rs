use match_runtime::node_group;
use ui_tests::{AddNode, SubNode};

#[node_group]
enum Alu<T> { Add, Sub }

fn main() {}
