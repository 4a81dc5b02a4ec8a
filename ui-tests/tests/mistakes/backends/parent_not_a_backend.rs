use match_runtime::{Backend, match_backend};
use ui_tests::{Graph, Reg};

trait Base {}

struct Arm;

impl Base for Arm {}

#[match_backend(inherits(dyn Base))]
impl Backend for Arm {
    type Ir = Graph;
    type Value = Reg;
}

fn main() {}
