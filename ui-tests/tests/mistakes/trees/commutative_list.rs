use match_runtime::matchable_node;

#[matchable_node(tree)]
enum Expr {
    Leaf,
    #[node(commutative)]
    Sum(Box<Expr>, Vec<Expr>),
}

fn main() {}
