use match_runtime::{Backend, match_backend};
use ui_tests::{Graph, Reg};

trait Base {}

#[match_backend]
impl Backend for dyn Base + '_ {
    type Ir = Graph;
    type Value = u8;
}

struct Arm;

impl Base for Arm {}

#[match_backend(inherits(dyn Base))]
impl Backend for Arm {
    type Ir = Graph;
    type Value = Reg;
}

fn main() {}
