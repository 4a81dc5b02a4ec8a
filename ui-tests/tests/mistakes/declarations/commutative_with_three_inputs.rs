use match_runtime::matchable_node;
use ui_tests::Id;

#[matchable_node(inputs(x, y, z), commutative)]
struct MaddNode { x: Id, y: Id, z: Id }

fn main() {}
