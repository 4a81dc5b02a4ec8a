use match_runtime::matchable_node;

#[matchable_node(tree)]
enum Expr {
    Leaf,
    Record(Vec<(String, Expr)>),
}

fn main() {}
