use match_runtime::Edges;

#[derive(Edges)]
struct Target(Vec<u32>);

fn main() {}
