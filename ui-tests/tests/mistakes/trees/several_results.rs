use match_runtime::matchable_node;

#[matchable_node(tree)]
enum Expr {
    Leaf,
    #[node(results = 2)]
    Split(Box<Expr>),
}

fn main() {}
