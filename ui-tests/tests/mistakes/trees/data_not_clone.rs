use match_runtime::matchable_node;

struct Symbol;

#[matchable_node(tree)]
enum Expr {
    Leaf,
    Global(Symbol),
}

fn main() {}
