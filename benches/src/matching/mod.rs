//! Matching alone, beside ISLE's generated code, a list of patterns and egg.

mod egraph;
mod function;
mod list;

use std::slice::from_ref;
use std::time::Duration;

use anyhow::{Result, ensure};
use graph_ir::{Graph, NodeId};
use match_runtime::{Backend, RuleSet};
use shapes::{Inst, Pattern};
use wasm_x64::Module;

use crate::opcodes::Opcodes;
use crate::race::{fresh, peak_memory, race, report, time};
use egraph::Egg;
use function::Function;
use list::Lists;

/// With more, one pass of egg takes a minute.
const MOST_RULES_FOR_EGG: usize = 300;

/// One generated rule set, in our form and in ISLE's.
struct Set<B: Backend> {
    patterns: Vec<Pattern>,
    ours: fn(RuleSet<B>, &Graph, &[NodeId]) -> u64,
    isle: fn(&[Inst], &[u32]) -> u64,
    rounds: usize,
}

pub fn run(module: &Module, with_egg: bool, rounds: usize) -> Result<()> {
    let opcodes = Opcodes::new();
    let copy = |graph| Function::new(graph, &opcodes);
    // Each copy is made right after its graph, so that both sides' data is spread alike.
    let graphs = module.defined_functions().map(|function| module.graph(function));
    let functions: Vec<_> = graphs.map(|graph| graph.map(copy)).collect::<Result<_, _>>()?;
    let packed: Vec<_> = module.graphs()?.into_iter().map(copy).collect();
    macro_rules! compare {
        ($size:literal, $ours:ident, $isle:ident) => {
            Set {
                patterns: shapes::rule_set($size),
                ours: $ours::choose,
                isle: $isle::choose,
                rounds,
            }
            .compare(&functions, &packed, with_egg)?
        };
    }
    compare!(30, rules_30, isle_30);
    compare!(300, rules_300, isle_300);
    #[cfg(feature = "large")]
    compare!(3000, rules_3000, isle_3000);
    Ok(())
}

fn each_node(functions: &[Function], choose: impl Fn(&Function, usize) -> u64) -> Vec<u64> {
    let nodes = functions.iter().flat_map(|f| (0..f.nodes.len()).map(move |node| (f, node)));
    nodes.map(|(function, node)| choose(function, node)).collect()
}

fn ensure_same(peer: &str, ours: &[u64], theirs: &[u64]) -> Result<()> {
    let differences = ours.iter().zip(theirs).filter(|(a, b)| a != b).count();
    ensure!(differences == 0, "{peer} chooses another rule at {differences} nodes");
    Ok(())
}

impl<B: Backend> Set<B> {
    fn compare(&self, functions: &[Function], packed: &[Function], with_egg: bool) -> Result<()> {
        let rules = RuleSet::<B>::new()?;
        let choices = self.choices(rules, functions);
        let isle = each_node(functions, |f, node| (self.isle)(&f.insts, &f.indices[node..=node]));
        ensure_same("ISLE", &choices, &isle)?;
        self.describe(&choices);
        let mut ours = || self.pass(rules, functions);
        let mut isle = || self.isle_pass(functions);
        for (peer, functions) in [("isle", functions), ("isle-packed", packed)] {
            let (mut ours, mut isle) =
                (|| self.pass(rules, functions), || self.isle_pass(functions));
            report(
                peer,
                &self.subject(),
                choices.len(),
                race(5 * self.rounds, [&mut ours, &mut isle]),
            );
        }
        self.compare_in_cache(rules, functions, choices.len());
        self.report_set_up(functions, &choices, &mut isle)?;
        self.compare_list(functions, &choices, &mut ours)?;
        if with_egg && self.patterns.len() <= MOST_RULES_FOR_EGG {
            self.compare_egg(functions, &choices, &mut ours)?;
        }
        Ok(())
    }

    /// A whole pass also times cache misses.
    fn compare_in_cache(&self, rules: RuleSet<B>, functions: &[Function], nodes: usize) {
        let pass = |choose: &dyn Fn(&Function) -> u64| -> Duration {
            functions.iter().inspect(|f| f.warm()).map(|f| time(|| choose(f))).sum()
        };
        let mut ours = || pass(&|f| (self.ours)(rules, &f.graph, &f.nodes));
        let mut isle = || pass(&|f| (self.isle)(&f.insts, &f.indices));
        report("isle-in-cache", &self.subject(), nodes, race(self.rounds, [&mut ours, &mut isle]));
    }

    fn subject(&self) -> String {
        format!("rules={}", self.patterns.len())
    }

    fn pass(&self, rules: RuleSet<B>, functions: &[Function]) -> Duration {
        time(|| self.checksum(rules, functions))
    }

    fn isle_pass(&self, functions: &[Function]) -> Duration {
        time(|| functions.iter().map(|f| (self.isle)(&f.insts, &f.indices)).sum::<u64>())
    }

    fn checksum(&self, rules: RuleSet<B>, functions: &[Function]) -> u64 {
        functions.iter().map(|f| (self.ours)(rules, &f.graph, &f.nodes)).sum()
    }

    fn choices(&self, rules: RuleSet<B>, functions: &[Function]) -> Vec<u64> {
        each_node(functions, |f, node| (self.ours)(rules, &f.graph, from_ref(&f.nodes[node])))
    }

    /// Shows that the set gives the matchers real work on this module.
    fn describe(&self, choices: &[u64]) {
        let winners = || choices.iter().filter_map(|choice| choice.checked_sub(1));
        let larger = winners().filter(|&rule| self.patterns[rule as usize].size() > 1).count();
        println!(
            "set {} matched={} by-several-nodes={larger} rules-that-won={}",
            self.subject(),
            winners().count(),
            winners().collect::<std::collections::HashSet<_>>().len(),
        );
    }

    /// States are built on demand, so the first pass pays for what ISLE did at compile time.
    fn report_set_up(
        &self,
        functions: &[Function],
        choices: &[u64],
        isle: &mut dyn FnMut() -> Duration,
    ) -> Result<()> {
        let bytes = peak_memory(|| self.checksum(fresh(None), functions));
        ensure_same("a set with no states", choices, &self.choices(fresh(Some(0)), functions))?;
        let mut build = || time(|| fresh::<B>(None));
        let mut first = || self.pass(fresh(None), functions);
        let mut stateless = || self.pass(fresh(Some(0)), functions);
        let [build, first, stateless, isle] =
            race(self.rounds.div_ceil(4), [&mut build, &mut first, &mut stateless, isle])
                .map(|s| s * 1e3);
        println!(
            "set-up {} build={build:.2}ms memory={:.2}MB first-pass={first:.2}ms \
             pass-with-no-states={stateless:.2}ms isle-pass={isle:.2}ms",
            self.subject(),
            bytes / 1e6,
        );
        Ok(())
    }

    fn compare_list(
        &self,
        functions: &[Function],
        choices: &[u64],
        ours: &mut dyn FnMut() -> Duration,
    ) -> Result<()> {
        let lists = Lists::new(&self.patterns);
        let listed =
            each_node(functions, |f, node| lists.choose(&f.plain, &f.indices[node..=node]));
        ensure_same("the list", choices, &listed)?;
        let mut list =
            || time(|| functions.iter().map(|f| lists.choose(&f.plain, &f.indices)).sum::<u64>());
        report("list", &self.subject(), choices.len(), race(self.rounds, [ours, &mut list]));
        Ok(())
    }

    fn compare_egg(
        &self,
        functions: &[Function],
        choices: &[u64],
        ours: &mut dyn FnMut() -> Duration,
    ) -> Result<()> {
        let egg = Egg::new(&self.patterns, functions)?;
        ensure_same("egg", choices, &egg.choose())?;
        // An untimed pass of ours refills the caches that egg has just emptied.
        let mut warm = || ours().min(ours());
        let times = race(2, [&mut warm, &mut || time(|| egg.choose())]);
        report("egg", &self.subject(), choices.len(), times);
        Ok(())
    }
}
