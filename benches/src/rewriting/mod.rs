//! Rewriting, beside a hand-written `match` and egg with the same simplifications.

mod arithmetic;
mod by_hand;
mod egraph;
mod rules;

use std::time::Duration;

use anyhow::{Result, ensure};
use graph_ir::Graph;
use match_runtime::RuleSet;

use crate::generated;
use crate::opcodes::Opcodes;
use crate::race::{race, report, time};
use arithmetic::OPERATIONS;
use by_hand::ByHand;
use egraph::Egg;
use rules::Simplify;

const GENERATED_FUNCTIONS: u64 = 500;
const GENERATED_NODES: usize = 200;

/// A compiler has already simplified most modules, so generated graphs are measured too.
pub fn run(graphs: &[Graph], with_egg: bool, rounds: usize) -> Result<()> {
    let generated = (0..GENERATED_FUNCTIONS).map(|seed| generated::mixed(seed, GENERATED_NODES));
    let generated: Vec<_> = generated.collect::<Result<_, _>>()?;
    compare("rewrite=module", graphs, with_egg, rounds)?;
    compare("rewrite=generated", &generated, with_egg, rounds)
}

fn compare(subject: &str, graphs: &[Graph], with_egg: bool, rounds: usize) -> Result<()> {
    let (rules, mut by_hand, mut rewrites) = (Simplify::rules()?, ByHand::new(), 0);
    for (mut ours, mut theirs) in copies(graphs).into_iter().zip(copies(graphs)) {
        rewrites += rules.rewrite(&mut ours, &mut Simplify)?.total();
        by_hand.simplify(&mut theirs)?;
        ensure!(ours.same_as(&theirs)?, "the hand-written simplifier differs in {}", ours.name());
    }
    let nodes = graphs.iter().map(Graph::node_count).sum();
    println!("rewrites {subject} nodes={nodes} fired={rewrites}");
    let mut ours = || rewrite_all(rules, &mut copies(graphs));
    let mut theirs = || {
        let mut copies = copies(graphs);
        time(|| copies.iter_mut().try_for_each(|graph| by_hand.simplify(graph)))
    };
    report("hand-written", subject, nodes, race(rounds.div_ceil(4), [&mut ours, &mut theirs]));
    if with_egg {
        let egg = Egg::new();
        report_differences(subject, &egg, graphs)?;
        let mut theirs = || time(|| graphs.iter().flat_map(|g| egg.smallest_sizes(g)).count());
        report("egg", subject, nodes, race(rounds.min(3), [&mut ours, &mut theirs]));
    }
    Ok(())
}

#[inline(never)]
fn rewrite_all(rules: RuleSet<Simplify>, graphs: &mut [Graph]) -> Duration {
    time(|| graphs.iter_mut().try_for_each(|graph| rules.rewrite(graph, &mut Simplify).map(drop)))
}

fn copies(graphs: &[Graph]) -> Vec<Graph> {
    graphs.iter().map(|graph| graph.try_clone().expect("the graph is valid")).collect()
}

/// Compares the sizes, as trees, of the expressions that other nodes use.
fn report_differences(subject: &str, egg: &Egg, graphs: &[Graph]) -> Result<()> {
    let (opcodes, mut same, mut egg_smaller, mut ours_smaller) = (Opcodes::new(), 0, 0, 0);
    for (before, mut after) in copies(graphs).into_iter().zip(copies(graphs)) {
        Simplify::rules()?.rewrite(&mut after, &mut Simplify)?;
        let (theirs, mut ours) = (egg.smallest_sizes(&before), vec![1_usize; after.id_bound()]);
        for node in after.all_nodes() {
            if OPERATIONS.contains(&opcodes.of(&after, node)) {
                let sizes = after.inputs(node).map(|input| ours[input.index()]);
                ours[node.index()] = sizes.fold(1, usize::saturating_add);
                continue;
            }
            let inputs = before.inputs(node).zip(after.inputs(node));
            for (old, new) in inputs.filter(|x| OPERATIONS.contains(&opcodes.of(&before, x.0))) {
                *match theirs[old.index()].cmp(&Some(ours[new.index()])) {
                    std::cmp::Ordering::Less => &mut egg_smaller,
                    std::cmp::Ordering::Equal => &mut same,
                    std::cmp::Ordering::Greater => &mut ours_smaller,
                } += 1;
            }
        }
    }
    println!(
        "results peer=egg {subject} same-size={same} egg-smaller={egg_smaller} \
         ours-smaller={ours_smaller}"
    );
    Ok(())
}
