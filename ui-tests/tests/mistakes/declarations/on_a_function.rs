use match_runtime::matchable_node;

#[matchable_node]
fn add() {}

fn main() {}
