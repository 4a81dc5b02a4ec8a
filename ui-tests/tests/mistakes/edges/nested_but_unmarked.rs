use match_runtime::Edges;

#[derive(Edges)]
#[edges(id = u32)]
struct Use(u32);

#[derive(Edges)]
#[edges(id = u32)]
struct Target {
    arguments: Vec<Use>,
}

fn main() {}
