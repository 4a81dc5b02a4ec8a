use match_runtime::matchable_node;

#[matchable_node(tree)]
enum Expr<'a> {
    Leaf,
    Name(&'a str),
}

fn main() {}
