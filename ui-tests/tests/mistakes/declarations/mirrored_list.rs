use match_runtime::matchable_node;
use ui_tests::{Cond, Id};

#[matchable_node(inputs(x, rest), mirror = cond)]
struct AllNode { cond: Cond, x: Id, rest: Vec<Id> }

fn main() {}
