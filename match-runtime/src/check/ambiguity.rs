//! Searches for a graph on which two unguarded rules tie for first place.
//!
//! The search starts from the graphs that both patterns match, and grows the nodes that their
//! operands could cover. Each graph is then judged by a [`SymbolicSelector`], so a tie that a third
//! rule settles, or that fold safety prevents, is no finding. Where another user of a node would
//! stop the third rule, that graph is tried too.

use std::collections::VecDeque;

use super::finding::{Detail, Finding};
use super::fold_safety::effects_can_all_sink;
use super::grammar::{Grammar, Production};
use super::ranking::{always_beats, wins_a_tie};
use super::symbolic_graph::{ROOT, Split, SymbolicGraph};
use super::symbolic_match::{Answer, Fuel};
use super::symbolic_selection::{SymbolicDemand, SymbolicMatch, SymbolicSelector};
use crate::node::{Effect, NodeClass};
use crate::rule::{Goal, Rule};
use crate::select::Strategy;

/// How many graphs are tried for one pair of rules.
const MAX_GRAPHS: usize = 200;

/// The first of the `contenders` that beats `rule` by source order alone.
pub(super) fn find(
    grammar: &Grammar,
    rule: &'static Rule,
    contenders: &[bool],
    strategy: Strategy,
) -> Option<Finding> {
    let loser = grammar.production(rule)?;
    let start = SymbolicGraph::of(loser)?;
    let rivals = if rule.is_conversion() {
        grammar.unguarded_for(rule.goal).collect()
    } else {
        grammar.unguarded_at(rule.goal, &loser.cases[0])
    };
    let mut rivals =
        rivals.into_iter().filter(|it| contenders[it.rule.index] && !it.rule.is_sibling(rule));
    rivals.find_map(|winner| {
        may_tie(grammar, winner.rule, rule, strategy).then_some(())?;
        let pair = Pair { grammar, rules: [winner, loser], fuel: Fuel::new() };
        let witness = pair.search(&start)?.to_string();
        Some(Finding { detail: Detail::Ambiguous { witness }, rules: vec![winner.rule, rule] })
    })
}

fn may_tie(grammar: &Grammar, winner: &Rule, loser: &Rule, strategy: Strategy) -> bool {
    let reaches = |a: &Rule, b: &Rule| a.pattern.size >= b.pattern.size || grammar.may_grow(a);
    wins_a_tie(winner, loser, strategy) && reaches(winner, loser) && reaches(loser, winner)
}

struct Pair<'a> {
    grammar: &'a Grammar,
    /// The winner and the loser.
    rules: [&'a Production; 2],
    fuel: Fuel,
}

/// Changes to a graph that could make the two rules tie.
#[derive(Default)]
struct Leads {
    /// The vertices that an operand might cover, with its type.
    operands: Vec<(usize, Goal)>,
    /// The nodes that only a better rule needs to itself.
    to_share: Vec<usize>,
}

impl Pair<'_> {
    fn search(&self, loser: &SymbolicGraph) -> Option<SymbolicGraph> {
        let mut queue = VecDeque::from(loser.unify(self.rules[0], ROOT, &self.fuel));
        for _ in 0..MAX_GRAPHS {
            let mut graph = queue.pop_front().filter(|_| !self.fuel.is_spent())?;
            // All choices of class but the first wait, so that each step ends in a graph.
            while let Some(node) = undecided(&graph) {
                let mut parts = graph.split(&Split::Cases(node)).into_iter();
                graph = parts.next()?;
                queue.extend(parts);
            }
            graph.make_whole();
            let mut selector = SymbolicSelector::new(self.grammar, &graph, &self.fuel);
            let mut leads = Leads::default();
            match self.ties(&mut selector, &graph, &mut leads) {
                Ok(true) if !selector.is_unsure && !self.fuel.is_spent() => return Some(graph),
                Ok(_) if queue.len() < MAX_GRAPHS => queue.extend(self.follow(&graph, &leads)),
                Ok(_) => {}
                Err(split) => {
                    graph.split(&split).into_iter().rev().for_each(|part| queue.push_front(part));
                }
            }
        }
        None
    }

    fn ties(
        &self,
        selector: &mut SymbolicSelector,
        graph: &SymbolicGraph,
        leads: &mut Leads,
    ) -> Answer {
        let [winner, loser] = self.rules.map(|production| production.rule);
        let demand = SymbolicDemand::root(winner.goal, self.consumer());
        let first = selector.try_rule(self.rules[0], demand)?;
        let second = selector.try_rule(self.rules[1], demand)?;
        let asked = std::mem::take(&mut selector.asked);
        let tied = first
            .zip(second)
            .filter(|(first, second)| winner.merit(first.size) == loser.merit(second.size));
        let (Some((first, second)), Some(results)) = (tied, self.results(graph)) else {
            leads.operands = asked;
            return Ok(false);
        };
        let mut others = self.grammar.unguarded_at(winner.goal, &graph.vertices[ROOT].cases);
        others.retain(|Production { rule, .. }| {
            ![winner.index, loser.index].contains(&rule.index)
                && !always_beats(winner, rule)
                && rule.results >= results
        });
        for other in others {
            match selector.try_rule(other, demand)? {
                Some(better) if better.rule.merit(better.size) > winner.merit(first.size) => {
                    let needed = first.fold.uncopyable().chain(second.fold.uncopyable());
                    let needed = Vec::from_iter(needed);
                    leads.to_share.extend(better.fold.uncopyable());
                    leads.to_share.retain(|node| !needed.contains(node));
                    return Ok(false);
                }
                _ if self.may_win_mirrored(other.rule, graph, &first) => return Ok(false),
                _ => {}
            }
        }
        leads.operands = asked;
        Ok(effects_can_all_sink(graph))
    }

    /// Once a node's condition is fixed, nothing tells what `other` would see in its mirror.
    fn may_win_mirrored(&self, other: &Rule, graph: &SymbolicGraph, tied: &SymbolicMatch) -> bool {
        let size = if self.grammar.may_grow(other) { u32::MAX } else { other.pattern.size };
        let swaps = |class| other.pattern.steps.iter().any(|s| s.swap != 0 && s.accepts(class));
        let mut cases = graph.nodes().map(|node| &graph.vertices[node].cases[0]);
        other.merit(size) > tied.rule.merit(tied.size)
            && cases
                .any(|case| case.class.is_mirrored() && case.limits_fields() && swaps(case.class))
    }

    /// A consumer that both rules serve, if either asks for one.
    fn consumer(&self) -> Option<&'static NodeClass> {
        let mut named = self.rules.iter().filter_map(|p| p.rule.consumers()).flatten();
        named.find(|&class| self.rules.iter().all(|p| p.rule.serves(Some(class))))
    }

    /// The most results that both rules can give, or `None` if the root is then never lowered.
    fn results(&self, graph: &SymbolicGraph) -> Option<usize> {
        let [winner, loser] = self.rules.map(|production| production.rule);
        if winner.goal != Goal::VALUE {
            return Some(1);
        }
        let class = graph.vertices[ROOT].classes().next()?;
        let results = winner.results.min(loser.results).min(class.results().unwrap_or(usize::MAX));
        (results > 0 || class.effect() != Effect::Pure).then_some(results)
    }

    /// The graph with one more shared node, or one more operand pattern in place of a parameter.
    fn follow(&self, graph: &SymbolicGraph, leads: &Leads) -> Vec<SymbolicGraph> {
        let shared = |&node: &usize| {
            let mut graph = graph.clone();
            graph.vertices[node].has_other_user = true;
            graph
        };
        let mut grown = Vec::from_iter(leads.to_share.iter().map(shared));
        for &(vertex, goal) in &leads.operands {
            if graph.vertices[vertex].cases.is_empty() {
                let producers =
                    self.grammar.unguarded_for(goal).filter(|p| !p.rule.is_conversion());
                grown.extend(
                    producers.flat_map(|producer| graph.unify(producer, vertex, &self.fuel)),
                );
            }
        }
        grown
    }
}

fn undecided(graph: &SymbolicGraph) -> Option<usize> {
    graph.nodes().find(|&node| graph.vertices[node].cases.len() > 1)
}
