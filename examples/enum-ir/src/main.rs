//! Selects instructions from the enum IR in `ir.rs`, which keeps no use counts or effect order.

mod ir;

use ir::*;
use match_runtime::{Backend, match_backend, match_rule, match_rules};

type Reg = String;

#[derive(Default)]
struct Machine {
    code: Vec<String>,
}

#[match_backend]
impl Backend for Machine {
    type Ir = Function;
    type Value = Reg;
}

#[match_rules]
impl Machine {
    #[match_rule("Argument")]
    fn argument(&mut self, root: &ArgumentNode) -> Reg {
        format!("a{}", root.0)
    }

    #[match_rule("Const")]
    fn constant(&mut self, root: &ConstNode) -> Reg {
        self.define("li", root.0.to_string())
    }

    #[match_rule("(Add x y)")]
    fn add(&mut self, x: Reg, y: Reg) -> Reg {
        self.define("add", format!("{x}, {y}"))
    }

    #[match_rule("(Add x (Load address))")]
    fn add_memory(&mut self, x: Reg, address: Reg) -> Reg {
        self.define("add", format!("{x}, [{address}]"))
    }

    #[match_rule("(Add (Mul a b) c)", priority = 1)]
    fn madd(&mut self, a: Reg, b: Reg, c: Reg) -> Reg {
        self.define("madd", format!("{a}, {b}, {c}"))
    }

    #[match_rule("(Mul x y)")]
    fn mul(&mut self, x: Reg, y: Reg) -> Reg {
        self.define("mul", format!("{x}, {y}"))
    }

    #[match_rule("(Load address)")]
    fn load(&mut self, address: Reg) -> Reg {
        self.define("load", format!("[{address}]"))
    }

    #[match_rule("(Call arguments..)")]
    fn call(&mut self, root: &CallNode, arguments: &[Reg]) -> Reg {
        self.define("call", format!("{}({})", root.0, arguments.join(", ")))
    }

    #[match_rule("(Return x)")]
    fn ret(&mut self, x: Reg) {
        self.code.push(format!("ret {x}"));
    }

    fn define(&mut self, opcode: &str, operands: String) -> Reg {
        let result = format!("t{}", self.code.len());
        self.code.push(format!("{opcode} {result}, {operands}"));
        result
    }
}

/// `let old = *p; let x = update(p); return x + x * 3 + old + *p`
fn program() -> Function {
    let mut f = Function::default();
    let p = f.push(Inst::Argument(0));
    let old = f.push(Inst::Load(p));
    let x = f.push(Inst::Call("update".into(), vec![p]));
    let three = f.push(Inst::Const(3));
    let product = f.push(Inst::Mul(x, three));
    let sum = f.push(Inst::Add(x, product));
    let sum = f.push(Inst::Add(sum, old));
    let new = f.push(Inst::Load(p));
    let sum = f.push(Inst::Add(new, sum));
    f.push(Inst::Return(sum));
    f
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut machine = Machine::default();
    Machine::rules()?.lower(&program(), &mut machine)?;
    println!("{}", machine.code.join("\n"));
    Ok(())
}

#[test]
fn the_rules_have_no_findings() {
    let findings = Machine::rules().unwrap().check();
    assert!(findings.is_empty(), "{findings}");
}
