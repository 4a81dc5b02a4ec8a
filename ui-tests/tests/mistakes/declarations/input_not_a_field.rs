use match_runtime::matchable_node;
use ui_tests::Id;

#[matchable_node(inputs(left, rigth), commutative)]
struct AndNode { left: Id, right: Id }

fn main() {}
