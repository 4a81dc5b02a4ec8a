use match_runtime::matchable_node;

#[matchable_node]
struct LiteralNode<T> { value: T }

fn main() {}
