use match_runtime::matchable_node;

#[matchable_node(inputs(name))]
struct SymbolNode { name: String }

fn main() {}
