use match_runtime::matchable_node;
use ui_tests::Id;

type Live = std::collections::BTreeSet<Id>;

#[matchable_node]
struct KeepNode { live: Live }

fn main() {}
