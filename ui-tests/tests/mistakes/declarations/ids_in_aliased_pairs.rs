use match_runtime::matchable_node;
use ui_tests::Id;

type Cases = Vec<(i64, Id)>;

#[matchable_node(inputs(key))]
struct PickNode { key: Id, cases: Cases }

fn main() {}
