use match_runtime::build;
use ui_tests::rewrites::*;

pub fn rewrite(x: TreeId, patch: &mut Changes) -> TreeId {
    build!(patch, (Sum x Number{value: 1, value: 2, bits: 8}))
}

fn main() {}
