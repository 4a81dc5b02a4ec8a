//! `RuleSet::rewrite`, beside a hand-written simplifier and egg.

mod arithmetic;
mod by_hand;
mod editable;
#[cfg(feature = "egg")]
mod egraph;
mod rules;

use std::borrow::Cow;
use std::time::Duration;

use anyhow::{Result, ensure};
use match_runtime::RuleSet;
use plain_ir::ir::Function;

use crate::generated;
use crate::race::{nodes, race, report, time};
use by_hand::ByHand;
pub use editable::Editable;
use rules::Simplify;

const GENERATED_FUNCTIONS: u64 = 500;
const GENERATED_NODES: usize = 200;

pub type Simplifier = Box<dyn FnMut(&mut Editable)>;

/// Each job with its input. A compiler has already simplified most modules, so generated functions
/// are measured too.
pub fn jobs(module: &[Function]) -> [(&'static str, Cow<'_, [Function]>); 2] {
    let generated = (0..GENERATED_FUNCTIONS).map(|seed| generated::mixed(seed, GENERATED_NODES));
    [("rewrite", module.into()), ("rewrite-generated", generated.collect())]
}

pub fn contenders() -> Result<[(&'static str, Simplifier); 2]> {
    let (rules, mut by_hand) = (Simplify::rules()?, ByHand::default());
    Ok([
        ("ours", Box::new(move |function| _ = rewrite_by_rules(rules, function))),
        ("hand", Box::new(move |function| by_hand.rewrite_by_hand(function))),
    ])
}

pub fn rule_count() -> Result<usize> {
    Ok(Simplify::rules()?.iter().len())
}

pub fn copies(functions: &[Function]) -> Vec<Editable> {
    functions.iter().map(Editable::new).collect()
}

pub fn run(module: &[Function], with_egg: bool, rounds: usize) -> Result<()> {
    let [(_, ours), (peer, theirs)] = &mut contenders()?;
    for (job, functions) in &jobs(module) {
        check(job, functions)?;
        let mut ours = || time_all(ours, functions);
        let times = race(rounds, [&mut ours, &mut || time_all(theirs, functions)]);
        report(job, peer, rule_count()?, functions, times);
        if with_egg {
            #[cfg(feature = "egg")]
            {
                let egg = egraph::Egg::new();
                egg.report_differences(job, functions)?;
                let sizes = || functions.iter().flat_map(|f| egg.smallest_sizes(f)).count();
                let times = race(rounds.min(3), [&mut ours, &mut || time(sizes)]);
                report(job, "egg", rule_count()?, functions, times);
            }
        }
    }
    Ok(())
}

fn check(job: &str, functions: &[Function]) -> Result<()> {
    let (rules, mut by_hand, mut rewrites) = (Simplify::rules()?, ByHand::default(), 0);
    for (number, function) in functions.iter().enumerate() {
        let (mut ours, mut theirs) = (Editable::new(function), Editable::new(function));
        rewrites += rewrite_by_rules(rules, &mut ours);
        by_hand.rewrite_by_hand(&mut theirs);
        let is_equal = ours.listing() == theirs.listing();
        ensure!(is_equal, "in `{job}`, the peer `hand` leaves function {number} different");
    }
    println!("rewrites job={job} nodes={} fired={rewrites}", nodes(functions));
    Ok(())
}

fn time_all(simplifier: &mut Simplifier, functions: &[Function]) -> Duration {
    let mut copies = copies(functions);
    time(|| copies.iter_mut().for_each(simplifier))
}

/// Returns the number of rewrites.
#[inline(never)]
fn rewrite_by_rules(rules: RuleSet<Simplify>, function: &mut Editable) -> u64 {
    rules.rewrite(function, &mut Simplify).expect("the rules reach a fixpoint").total()
}
