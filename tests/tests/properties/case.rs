//! Runs a property on seeded rule sets and graphs.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use fastrand::Rng;
use match_runtime::{Cover, RuleSet, Strategy};

use crate::grow::{self, Shape};
use crate::machine::Machine;
use crate::program::Program;
use crate::rules::Rules;

pub struct Case<'a> {
    pub rules: &'a Rules,
    pub compiled: RuleSet<Machine>,
    pub program: Rc<Program>,
    pub machine: Machine,
}

impl<'a> Case<'a> {
    pub fn new(rules: &'a Rules, compiled: RuleSet<Machine>, program: Program) -> Self {
        let program = Rc::new(program);
        Self { rules, compiled, machine: Machine::new(program.clone()), program }
    }

    pub fn select(&self, strategy: Strategy) -> Cover<'_, Machine> {
        self.compiled.with_strategy(strategy).select(&self.program.graph, &self.machine).unwrap()
    }
}

pub struct Cases {
    pub sets: u64,
    /// How many graphs each rule set is used for.
    pub graphs: usize,
    pub most_rules: usize,
    pub shape: Shape,
    pub graph_size: usize,
    /// Whether half of the rules have several roots, `provides` or `at`.
    pub has_placed: bool,
}

impl Cases {
    /// Returns the sum of what `property` counts, for each set on average, so that a test can show
    /// that it met what it is about. `MATCH_RULE_EFFORT=100` runs a hundred times as many.
    pub fn check(&self, property: impl Fn(&Case<'_>) -> usize) -> f64 {
        let effort = std::env::var("MATCH_RULE_EFFORT").map_or(1, |text| text.parse().unwrap());
        let mut count = 0;
        for seed in 0..self.sets * effort {
            let mut rng = Rng::with_seed(seed);
            let size = rng.usize(3..=self.most_rules);
            let rules = Rules::new(seed, &mut rng, size, usize::from(self.has_placed) * size / 2);
            let compiled = rules.compile();
            for _ in 0..self.graphs {
                let program = grow::program(&mut rng, &rules, self.shape, self.graph_size);
                let case = Case::new(&rules, compiled, program);
                count += catch_unwind(AssertUnwindSafe(|| property(&case)))
                    .unwrap_or_else(|_| panic!("seed {seed}\n{rules}{}", case.program));
            }
        }
        count as f64 / (self.sets * effort) as f64
    }
}
