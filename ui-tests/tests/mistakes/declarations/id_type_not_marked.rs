use match_runtime::matchable_node;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Value(u32);

#[matchable_node(inputs(x, y))]
struct AndNode { x: Value, y: Value }

fn main() {}
