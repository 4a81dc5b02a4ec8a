//! Prints a small graph as DOT, with the chosen matches framed.
//!
//! `cargo run -p graph-ir --example picture | dot -Tsvg > docs/images/matches.svg`

use graph_ir::nodes::*;
use graph_ir::{Dot, Graph};
use match_runtime::{Backend, match_backend, match_rule, match_rules};

const GRAPH: &str = r#"graph v1 "example" {
  ^entry(%a: i64, %b: i64, %p: i64):
    %eight = Const(ty: i64, value: 8)
    %address = Add(%p, %eight, ty: i64)
    %c = Load(%address, ty: i64, width: W64, signed: false, offset: 0)
    %product = Mul(%a, %b, ty: i64)
    %sum = Add(%product, %c, ty: i64)
    yield [%sum]
}"#;

/// Only selects, so its rules emit nothing.
struct Arm;

#[derive(Clone)]
struct Reg;

#[match_backend]
impl Backend for Arm {
    type Ir = Graph;
    type Value = Reg;
}

#[match_rules]
impl Arm {
    #[match_rule("(Add (Mul a b) c)")]
    fn madd(&mut self, _a: Reg, _b: Reg, _c: Reg) -> Reg {
        Reg
    }

    #[match_rule("(Load (Add base Const))")]
    fn load_offset(&mut self, _base: Reg) -> Reg {
        Reg
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let graph = Graph::parse(GRAPH)?;
    let cover = Arm::rules()?.select(&graph, &Arm)?;
    print!("{}", Dot::new().add_matches(&graph, cover.matches()));
    Ok(())
}
