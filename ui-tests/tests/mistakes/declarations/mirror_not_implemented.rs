use match_runtime::matchable_node;
use ui_tests::Id;

#[derive(Clone)]
enum Order { Before, After }

#[matchable_node(inputs(x, y), mirror = order)]
struct TestNode { order: Order, x: Id, y: Id }

fn main() {}
