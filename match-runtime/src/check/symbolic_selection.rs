//! Plays greedy selection at the root of a whole symbolic graph, with every guard failing.

use super::fold_safety::{CoveredEdge, SymbolicFold, TakenEdge};
use super::grammar::{Grammar, Production};
use super::symbolic_graph::{ROOT, Split, SymbolicGraph};
use super::symbolic_match::{Fuel, Occurrence, embed};
use crate::node::NodeClass;
use crate::rule::{Goal, Rule};

/// Operands nest deeper in selection, but not in a small graph.
const MAX_DEPTH: u8 = 8;

/// A rule that matches, with its operands.
pub(super) struct SymbolicMatch {
    pub rule: &'static Rule,
    /// How many nodes it covers, with those of its operands.
    pub size: u32,
    pub fold: SymbolicFold,
}

/// A value or an operand that is wanted of a vertex.
#[derive(Clone, Copy)]
pub(super) struct SymbolicDemand {
    goal: Goal,
    at: Occurrence,
    consumer: Option<&'static NodeClass>,
    /// The goals of the conversions that led here, as bits.
    visited: u128,
    depth: u8,
}

impl SymbolicDemand {
    pub fn root(goal: Goal, consumer: Option<&'static NodeClass>) -> Self {
        Self { goal, at: Occurrence::ROOT, consumer, visited: 1 << goal.0, depth: 0 }
    }
}

type Derived = Result<Option<SymbolicMatch>, Split>;

pub(super) struct SymbolicSelector<'a> {
    grammar: &'a Grammar,
    graph: &'a SymbolicGraph,
    fuel: &'a Fuel,
    /// Each operand that was asked for, with its vertex.
    pub asked: Vec<(usize, Goal)>,
    /// Whether a match was unsafe that selection would derive again with other operands.
    pub is_unsure: bool,
}

impl<'a> SymbolicSelector<'a> {
    pub fn new(grammar: &'a Grammar, graph: &'a SymbolicGraph, fuel: &'a Fuel) -> Self {
        Self { grammar, graph, fuel, asked: Vec::new(), is_unsure: false }
    }

    /// The best variant of one rule.
    pub fn try_rule(&mut self, production: &Production, demand: SymbolicDemand) -> Derived {
        let (rule, mut best) = (production.rule, None::<SymbolicMatch>);
        if !rule.serves(demand.consumer) || demand.depth > MAX_DEPTH || !self.fuel.burn() {
            return Ok(None);
        }
        embed(production, self.graph, demand.at, self.fuel, &mut |occurrences| {
            let found = self.try_variant(rule, demand, occurrences)?;
            let is_better =
                |found: &SymbolicMatch| best.as_ref().is_none_or(|b| b.size < found.size);
            best = found.filter(is_better).or(best.take());
            Ok(best.is_some() && !rule.has_operands)
        })?;
        Ok(best)
    }

    fn try_variant(
        &mut self,
        rule: &'static Rule,
        demand: SymbolicDemand,
        occurrences: &[Occurrence],
    ) -> Derived {
        let own = SymbolicFold::new(rule, self.graph, occurrences);
        let mut fold = own.clone();
        fold.takes.retain(|take| take.goal == Goal::VALUE);
        let mut derivation = SymbolicMatch { rule, size: rule.pattern.size, fold };
        if rule.is_conversion()
            && own.takes.iter().any(|take| demand.visited >> take.goal.0 & 1 != 0)
        {
            return Ok(None);
        }
        for take in own.operands().filter(|take| take.at == take.first) {
            let Some(operand) = self.derive(self.nested(rule, demand, take))? else {
                return Ok(None);
            };
            let SymbolicFold { covered, takes } = operand.fold;
            if let Some(&root) = covered.first() {
                let echoes = own.operands().filter(|echo| echo.first == take.at && *echo != take);
                let echoes = echoes.map(|echo| CoveredEdge { at: echo.at, runs: false, ..root });
                derivation.fold.covered.extend(echoes);
            }
            derivation.fold.covered.extend(covered);
            derivation.fold.takes.extend(takes);
            derivation.size += operand.size;
        }
        if demand.at.via.is_none() && !derivation.fold.is_safe(self.graph, |_, _| false) {
            self.is_unsure |= derivation.size > rule.pattern.size || rule.goal != Goal::VALUE;
            return Ok(None);
        }
        Ok(Some(derivation))
    }

    fn nested(&self, rule: &Rule, demand: SymbolicDemand, take: &TakenEdge) -> SymbolicDemand {
        let (goal, visited) = (take.goal, 1 << take.goal.0);
        if rule.is_conversion() {
            let root = self.graph.vertices[ROOT].classes().next();
            let consumer = if demand.goal == Goal::VALUE { root } else { demand.consumer };
            return SymbolicDemand { goal, consumer, visited: demand.visited | visited, ..demand };
        }
        let owner = take.at.via.and_then(|(owner, _)| self.graph.vertices[owner].classes().next());
        SymbolicDemand { goal, at: take.at, consumer: owner, visited, depth: demand.depth + 1 }
    }

    fn derive(&mut self, demand: SymbolicDemand) -> Derived {
        let Some(vertex) = demand.at.vertex else { return Ok(None) };
        if !self.asked.contains(&(vertex, demand.goal)) {
            self.asked.push((vertex, demand.goal));
        }
        let mut best: Option<SymbolicMatch> = None;
        let preference = |found: &SymbolicMatch| found.rule.preference(found.size);
        for production in self.grammar.unguarded_at(demand.goal, &self.graph.vertices[vertex].cases)
        {
            best =
                best.into_iter().chain(self.try_rule(production, demand)?).max_by_key(preference);
        }
        Ok(best)
    }
}
