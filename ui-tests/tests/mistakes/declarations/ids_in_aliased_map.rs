use match_runtime::matchable_node;
use ui_tests::Id;

type Cases = std::collections::HashMap<u8, Id>;

#[matchable_node]
struct PickNode { cases: Cases }

fn main() {}
