use match_runtime::matchable_node;

#[matchable_node]
union BitsNode { int: u32, float: f32 }

fn main() {}
