use match_runtime::matchable_node;

#[matchable_node(tree, id = u32)]
enum Expr {
    Leaf,
    Neg(Box<Expr>),
}

fn main() {}
