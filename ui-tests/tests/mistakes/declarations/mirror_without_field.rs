use match_runtime::matchable_node;
use ui_tests::{Cond, Id};

#[matchable_node(inputs(x, y), mirror)]
struct TestNode { cond: Cond, x: Id, y: Id }

fn main() {}
