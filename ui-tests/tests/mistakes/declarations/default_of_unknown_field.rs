use match_runtime::matchable_node;

#[matchable_node(defaults(axes = 0))]
pub struct IotaNode {
    pub axis: i64,
}

fn main() {}
