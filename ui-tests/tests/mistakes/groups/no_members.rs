use match_runtime::node_group;

#[node_group]
enum Alu {}

fn main() {}
