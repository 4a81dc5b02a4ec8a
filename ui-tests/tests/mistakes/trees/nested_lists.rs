use match_runtime::matchable_node;

#[matchable_node(tree)]
enum Expr {
    Leaf,
    Matrix(Vec<Vec<Expr>>),
}

fn main() {}
