use match_runtime::{Backend, match_backend};
use ui_tests::{Graph, Reg};

struct Base;

#[match_backend]
impl Backend for Base {
    type Ir = Graph;
    type Value = Reg;
}

struct Arm(Base);

#[match_backend(inherits(Base))]
impl Backend for Arm {
    type Ir = Graph;
    type Value = Reg;
}

fn main() {}
