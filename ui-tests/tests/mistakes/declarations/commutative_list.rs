use match_runtime::matchable_node;
use ui_tests::Id;

#[matchable_node(inputs(x, rest), commutative)]
struct SumNode { x: Id, rest: Vec<Id> }

fn main() {}
