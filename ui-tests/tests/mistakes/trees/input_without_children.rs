use match_runtime::matchable_node;

#[matchable_node(tree)]
enum Expr {
    Leaf,
    #[node(inputs(0))]
    Number(i64),
}

fn main() {}
