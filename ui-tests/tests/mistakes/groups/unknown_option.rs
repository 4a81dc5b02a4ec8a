use match_runtime::node_group;
use ui_tests::*;

#[node_group(field(x: Id))]
enum Alu { Add, Sub }

fn main() {}
