use match_runtime::{Backend, match_backend};
use ui_tests::{Graph, Reg};

struct Arm;

#[match_backend(require("simd"))]
impl Backend for Arm {
    type Ir = Graph;
    type Value = Reg;
}

fn main() {}
