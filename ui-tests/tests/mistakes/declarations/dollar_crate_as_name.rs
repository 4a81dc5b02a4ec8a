macro_rules! node {
    () => {
        #[match_runtime::matchable_node(name = $crate)]
        struct NopNode;
    };
}

node!();

fn main() {}
