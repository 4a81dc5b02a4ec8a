use match_runtime::matchable_node;
use ui_tests::Id;

#[matchable_node(id = Id)]
enum Op {
    #[cfg_attr(all(), node(commutative))]
    Plus(Id, Id),
}

fn main() {}
