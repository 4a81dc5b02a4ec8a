//! A rule set for `RuleSet::lower`. The package's name gives its size.

mod generated;
mod written;

use match_runtime::{Backend, RuleSet, match_backend};
use plain_ir::Selector;
use plain_ir::code::{Inst, Reg};
use plain_ir::ir::{Function, Id};

#[derive(Default)]
pub struct Machine {
    pub code: Vec<Inst>,
}

#[match_backend]
impl Backend for Machine {
    type Ir = Function;
    type Value = Reg;

    fn parameter(&mut self, _: &Function, id: Id) -> Option<Reg> {
        Some(Reg(id))
    }

    fn begin_block(&mut self, _: &Function, block: usize) {
        self.code.push(Inst::Label(block as u32));
    }
}

pub struct ByRules {
    pub rules: RuleSet<Machine>,
    pub machine: Machine,
}

impl ByRules {
    /// Builds the rule set anew.
    pub fn fresh() -> Self {
        Self::new(plain_ir::fresh_rules())
    }

    pub fn new(rules: RuleSet<Machine>) -> Self {
        Self { rules, machine: Machine::default() }
    }

    /// How many of the rules are chosen somewhere in `functions`.
    pub fn fired(&self, functions: &[Function]) -> usize {
        let mut coverage = self.rules.coverage();
        for function in functions {
            coverage.record(&self.rules.select(function, &self.machine).expect(COVERED));
        }
        self.rules.iter().len() - coverage.never_fired().count()
    }
}

const COVERED: &str = "the rules cover every node";

impl Selector for ByRules {
    fn lower(&mut self, function: &Function) -> &[Inst] {
        lower_by_rules(self.rules, function, &mut self.machine);
        &self.machine.code
    }
}

#[inline(never)]
fn lower_by_rules(rules: RuleSet<Machine>, function: &Function, machine: &mut Machine) {
    machine.code.clear();
    rules.lower(function, machine).expect(COVERED);
}
