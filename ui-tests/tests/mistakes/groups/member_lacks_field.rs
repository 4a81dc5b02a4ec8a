use match_runtime::node_group;
use ui_tests::{AddNode, Id, NegNode};

#[node_group(fields(y: Id))]
enum Alu { Add, Neg }

fn main() {}
