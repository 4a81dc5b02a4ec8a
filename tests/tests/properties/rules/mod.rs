//! Generated rule sets, each both as data for the oracles and compiled by the library.

mod assemble;
pub mod invent;
pub mod spec;

use std::fmt;
use std::sync::LazyLock;

use fastrand::Rng;
use match_runtime::__private::{Entry, build, registered};
use match_runtime::{Rule, RuleSet};

use crate::machine::Machine;
use spec::Spec;

static WRITTEN: LazyLock<Vec<Spec>> = LazyLock::new(invent::written_rules);

#[expect(clippy::too_many_arguments, reason = "a random pattern may have many captures")]
mod written {
    use match_runtime::{match_pattern, match_rule, match_rules};
    use match_tests::toy::*;

    use crate::machine::{Far, Machine, Near, Value, arguments, key, permit, price};

    include!(concat!(env!("OUT_DIR"), "/rules.rs"));
}

pub struct Rules {
    pub specs: Vec<&'static Spec>,
    pub is_written: bool,
}

impl Rules {
    /// Every fourth seed draws from the rules that the macros expanded. The others invent theirs.
    /// Of `count` rules, `placed` have a place of their own.
    pub fn new(seed: u64, rng: &mut Rng, count: usize, placed: usize) -> Self {
        if seed.is_multiple_of(4) {
            let mut specs = rng.choose_multiple(WRITTEN.iter().filter(|it| it.is_placed()), placed);
            let others = WRITTEN.iter().filter(|it| !it.is_placed());
            specs.extend(rng.choose_multiple(others, count - placed));
            return Self { specs, is_written: true };
        }
        let invent = |number| if number < placed { invent::placed_rule } else { invent::rule };
        let specs = (0..count).map(|number| invent(number)(rng, number));
        Self { specs: specs.collect::<Vec<_>>().leak().iter().collect(), is_written: false }
    }

    pub fn compile(&self) -> RuleSet<Machine> {
        let entries = if self.is_written {
            let is_drawn = |entry: &Entry<_>| self.find(entry.declaration.method).is_some();
            registered::<Machine>().unwrap().into_iter().filter(is_drawn).collect()
        } else {
            self.specs.iter().copied().map(assemble::entry).collect()
        };
        build(entries).unwrap()
    }

    pub fn spec(&self, rule: &Rule) -> &'static Spec {
        self.find(rule.method()).unwrap()
    }

    pub fn find(&self, method: &str) -> Option<&'static Spec> {
        let number: usize = method.strip_prefix("rule_")?.parse().ok()?;
        self.specs.iter().copied().find(|spec| spec.number == number)
    }
}

impl fmt::Display for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for spec in &self.specs {
            let Spec { number, pattern, returns, results, guard, priority, cost, .. } = spec;
            write!(f, "rule_{number} {pattern}")?;
            for take in &spec.takes {
                write!(f, ", {} {:?}: {:?}", take.name, take.part, take.ty)?;
            }
            write!(f, " -> {results} {returns:?}, guard {guard:?}, priority {priority}, ")?;
            write!(f, "provides {:?}, at {:?}, ", spec.provides, spec.at)?;
            writeln!(f, "cost {cost:?}, duplicate {}, for {:?}", spec.duplicate, spec.consumer)?;
            spec.definitions().iter().try_for_each(|definition| definition.fmt(f))?;
        }
        Ok(())
    }
}
