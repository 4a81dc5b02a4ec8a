use match_runtime::Edges;

#[derive(Edges)]
#[edges(id = u32)]
struct Target(#[edges] String);

fn main() {}
