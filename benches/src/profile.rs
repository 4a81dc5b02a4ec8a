//! Runs one contender alone, for callgrind or perf.

use std::hint::black_box;

use anyhow::{Result, bail};
use plain_ir::ir::Function;

use crate::lowering::{self, first_pass, lower_all};
use crate::race::nodes;
#[cfg(feature = "rewrite")]
use crate::rewriting;

/// `name` is a job, a contender and the size of its rule set, as in `lower/ours/30`.
/// Returns the number of nodes in a round.
pub fn run(name: &str, functions: &[Function], rounds: usize) -> Result<usize> {
    let mut names = Vec::new();
    let mut is_asked_for = |job: &str, contender: &str, rules: usize| {
        names.push(format!("{job}/{contender}/{rules}"));
        names.last().is_some_and(|last| last == name)
    };
    for contender in lowering::contenders() {
        if is_asked_for("lower", contender.name, contender.rules) {
            let mut selector = first_pass(&contender, functions);
            (0..rounds).for_each(|_| profiled_round(&mut || lower_all(&mut *selector, functions)));
            return Ok(nodes(functions));
        }
        if is_asked_for("first-lower", contender.name, contender.rules) {
            (0..rounds)
                .for_each(|_| profiled_round(&mut || drop(first_pass(&contender, functions))));
            return Ok(nodes(functions));
        }
    }
    #[cfg(feature = "rewrite")]
    for (job, functions) in &rewriting::jobs(functions) {
        for (contender, simplifier) in &mut rewriting::contenders()? {
            if is_asked_for(job, contender, rewriting::rule_count()?) {
                rewriting::copies(functions).iter_mut().for_each(&mut *simplifier);
                for mut copies in (0..rounds).map(|_| rewriting::copies(functions)) {
                    profiled_round(&mut || copies.iter_mut().for_each(&mut *simplifier));
                }
                return Ok(nodes(functions));
            }
        }
    }
    bail!("this build has no contender `{name}`, only {}", names.join(", "))
}

/// All that counts runs beneath this name, and no set-up does.
#[inline(never)]
fn profiled_round(work: &mut dyn FnMut()) {
    work();
    // Keeps the frame, which a tail call would drop.
    black_box(());
}
