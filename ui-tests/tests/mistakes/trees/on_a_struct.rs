use match_runtime::matchable_node;

#[matchable_node(tree)]
struct Expr {
    children: Vec<Expr>,
}

fn main() {}
