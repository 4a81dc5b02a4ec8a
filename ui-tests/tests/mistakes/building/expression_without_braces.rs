use match_runtime::build;
use ui_tests::rewrites::*;

pub fn rewrite(x: TreeId, patch: &mut Changes) -> TreeId {
    build!(patch, (Minus *x))
}

fn main() {}
