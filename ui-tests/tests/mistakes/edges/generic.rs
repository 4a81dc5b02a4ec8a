use match_runtime::Edges;

#[derive(Edges)]
#[edges(id = u32)]
struct Target<T>(T, u32);

fn main() {}
