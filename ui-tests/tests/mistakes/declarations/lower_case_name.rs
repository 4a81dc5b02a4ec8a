use match_runtime::matchable_node;

#[matchable_node(name = nop)]
struct NopNode;

fn main() {}
