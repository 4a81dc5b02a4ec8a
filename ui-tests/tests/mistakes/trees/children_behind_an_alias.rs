use match_runtime::matchable_node;

type Child = Box<Expr>;

#[matchable_node(tree)]
enum Expr {
    Leaf,
    Neg(Child),
}

fn main() {}
