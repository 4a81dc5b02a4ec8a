use match_runtime::node_group;
use ui_tests::AddNode;

struct ShlNode;

#[node_group]
enum Alu { Add, Shl }

fn main() {}
