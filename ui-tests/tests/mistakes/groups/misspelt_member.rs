use match_runtime::node_group;
use ui_tests::*;

#[node_group]
enum Alu { Add, Mull }

fn main() {}
