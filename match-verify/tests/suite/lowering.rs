//! Lowering to a small machine: operand rules, the forms that only lowering has, and blame.

use std::fmt;

use match_runtime::{Backend, Operand, match_backend, match_rule, match_rules};
use match_verify::{Machine, State, Term, Verdict};

use crate::forms::assert_as_named;
use crate::own_ir::*;
use crate::{methods, quick};

/// The place of the instruction that writes it.
type Reg = usize;

#[derive(Clone, Copy, Debug)]
enum Inst {
    Argument(Id),
    Immediate(i16),
    Add(Reg, Reg),
    /// It does not trap.
    Divide(Reg, Reg),
    Modulo(Reg, Reg),
    Low(Reg, Reg),
    High(Reg, Reg),
    Load(Address),
    Store(Address, Reg),
}

/// The offset has 8 bits, and is signed.
#[derive(Clone, Copy, Debug)]
struct Address(Reg, i8);

impl<B> Operand<B> for Address {}

#[derive(Default)]
struct Risc {
    insts: Vec<Inst>,
    outputs: Vec<Reg>,
}

#[match_backend]
impl Backend for Risc {
    type Ir = Function;
    type Value = Reg;
}

impl Risc {
    fn emit(&mut self, inst: Inst) -> Reg {
        self.insts.push(inst);
        self.insts.len() - 1
    }
}

#[match_rules]
impl Risc {
    #[match_rule("Input")]
    fn input(&mut self, root_id: Id) -> Reg {
        self.emit(Inst::Argument(root_id))
    }

    #[match_rule("Int{value}")]
    fn int(&mut self, value: i16) -> Reg {
        self.emit(Inst::Immediate(value))
    }

    #[match_rule("(Plus x y)")]
    fn plus(&mut self, x: Reg, y: Reg) -> Reg {
        self.emit(Inst::Add(x, y))
    }

    #[match_rule("(Plus x y z)")]
    fn grouping(&mut self, x: Reg, y: Reg, z: Reg) -> Reg {
        let sum = self.plus(x, z);
        self.plus(sum, y)
    }

    #[match_rule("(Quotient x y)")]
    fn quotient(&mut self, x: Reg, y: Reg) -> Reg {
        self.emit(Inst::Divide(x, y))
    }

    #[match_rule("(Remainder x y)")]
    fn remainder(&mut self, x: Reg, y: Reg) -> Reg {
        self.emit(Inst::Modulo(x, y))
    }

    #[match_rule("(Product x y)")]
    fn product(&mut self, x: Reg, y: Reg) -> [Reg; 2] {
        [self.emit(Inst::Low(x, y)), self.emit(Inst::High(x, y))]
    }

    /// It applies only while the high half is unused.
    #[match_rule("(Product x Int{value: 2})")]
    fn low_half(&mut self, x: Reg) -> Reg {
        self.plus(x, x)
    }

    #[match_rule("(Product x Int{value: 1})", priority = -1)]
    fn wrong_in_the_second_result(&mut self, x: Reg) -> [Reg; 2] {
        [x, x]
    }

    #[match_rule("(Plus (Product.0=p x y) (Product.1=p x y))")]
    fn both_halves(&mut self, x: Reg, y: Reg) -> Reg {
        let [low, high] = self.product(x, y);
        self.plus(low, high)
    }

    #[match_rule("(Read at)")]
    fn read(&mut self, at: Address) -> Reg {
        self.emit(Inst::Load(at))
    }

    #[match_rule("Write=w")]
    fn write(&mut self, w_0: Address, w_1: Reg) {
        self.emit(Inst::Store(w_0, w_1));
    }

    #[match_rule("base")]
    fn base(&mut self, base: Reg) -> Address {
        Address(base, 0)
    }

    /// It fails the witnesses of `read` and `write` too, which must not be blamed.
    #[match_rule("(Plus base Int{value})", when = (-128..=128).contains(&value))]
    fn wrong_offset(&mut self, base: Reg, value: i16) -> Address {
        Address(base, value as i8)
    }
}

impl fmt::Display for Risc {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", self.insts)
    }
}

impl Machine for Risc {
    type Backend = Self;
    type Code = Self;

    fn backend(&self, _: &Function) -> Self {
        Self::default()
    }

    fn finish(&self, backend: Self, outputs: Vec<Reg>) -> Result<Self, String> {
        Ok(Self { outputs, ..backend })
    }

    fn run<'t>(&self, _: &Function, code: &Self, state: &mut State<'t>) -> Option<Vec<Term<'t>>> {
        let mut r = Vec::<Term<'t>>::new();
        for &inst in &code.insts {
            r.push(match inst {
                Inst::Argument(id) => state.get(&format!("v{id}"), 16),
                Inst::Immediate(value) => state.constant(16, value),
                Inst::Add(x, y) => r[x] + r[y],
                Inst::Divide(x, y) => r[x].div_u(r[y]),
                Inst::Modulo(x, y) => r[x].rem_u(r[y]),
                Inst::Low(x, y) => r[x] * r[y],
                Inst::High(x, y) => (r[x].unsigned(32) * r[y].unsigned(32)).extract(16, 16),
                Inst::Load(Address(base, offset)) => state.load(r[base] + i128::from(offset), 2),
                Inst::Store(Address(base, offset), value) => {
                    state.store(r[base] + i128::from(offset), r[value]);
                    r[value]
                }
            });
        }
        Some(code.outputs.iter().map(|&output| r[output]).collect())
    }
}

#[test]
fn only_the_wrong_rules_are_blamed() {
    assert_as_named(&quick().with_refinement().lowering(&Meaning, &Risc::default()));
}

#[test]
fn undefined_behaviour_must_stay_without_refinement() {
    let verifier = quick().only(|rule| rule.method() == "quotient");
    let report = verifier.lowering(&Meaning, &Risc::default());
    assert_eq!(methods(&report, Verdict::Wrong), ["quotient"]);
    assert!(report.to_string().contains("before   trap: undefined behaviour"), "{report}");
}
