use match_runtime::matchable_node;

type Target = Option<(u8, bool, Vec<u32>)>;

#[matchable_node(id = u32)]
enum Op { Jump(Target) }

fn main() {}
