use match_runtime::node_group;

#[node_group]
struct Alu;

fn main() {}
