//! Plays greedy selection at the root of a whole sketch, with every guard failing.

use std::cmp::Reverse;

use super::embed::{Fuel, Spot, embed};
use super::footprint::{Covering, Footprint, Take};
use super::grammar::{Grammar, Production};
use super::sketch::{ROOT, Sketch, Split};
use crate::node::NodeClass;
use crate::rule::{Goal, Rule};

/// Operands nest deeper in selection, but not in a small graph.
const MAX_DEPTH: u8 = 8;

pub(super) struct Derivation {
    pub rule: &'static Rule,
    covered: u32,
    pub footprint: Footprint,
}

impl Derivation {
    /// Its preference, short of source order.
    pub fn merit(&self) -> (i32, u32, Reverse<usize>) {
        (self.rule.priority(), self.covered, Reverse(self.rule.inheritance))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Request {
    goal: Goal,
    spot: Spot,
    consumer: Option<&'static NodeClass>,
    /// The goals of the conversions that led here, as bits.
    visited: u128,
    depth: u8,
}

impl Request {
    pub fn root(goal: Goal, consumer: Option<&'static NodeClass>) -> Self {
        Self { goal, spot: Spot::ROOT, consumer, visited: 1 << goal.0, depth: 0 }
    }
}

type Derived = Result<Option<Derivation>, Split>;

pub(super) struct Contest<'a> {
    grammar: &'a Grammar,
    sketch: &'a Sketch,
    fuel: &'a Fuel,
    /// Each operand that was asked for, with its vertex.
    pub asked: Vec<(usize, Goal)>,
    /// Whether a match was unsafe that selection would derive again with other operands.
    pub is_unsure: bool,
}

impl<'a> Contest<'a> {
    pub fn new(grammar: &'a Grammar, sketch: &'a Sketch, fuel: &'a Fuel) -> Self {
        Self { grammar, sketch, fuel, asked: Vec::new(), is_unsure: false }
    }

    /// The best variant of one rule.
    pub fn try_rule(&mut self, production: &Production, request: Request) -> Derived {
        let (rule, mut best) = (production.rule, None::<Derivation>);
        if !rule.serves(request.consumer) || request.depth > MAX_DEPTH || !self.fuel.burn() {
            return Ok(None);
        }
        embed(production, self.sketch, request.spot, self.fuel, &mut |spots| {
            let found = self.try_variant(rule, request, spots)?;
            let is_better =
                |found: &Derivation| best.as_ref().is_none_or(|b| b.covered < found.covered);
            best = found.filter(is_better).or(best.take());
            Ok(best.is_some() && !rule.has_operands)
        })?;
        Ok(best)
    }

    fn try_variant(&mut self, rule: &'static Rule, request: Request, spots: &[Spot]) -> Derived {
        let own = Footprint::new(rule, self.sketch, spots);
        let mut footprint = own.clone();
        footprint.takes.retain(|take| take.goal == Goal::VALUE);
        let mut derivation = Derivation { rule, covered: rule.pattern.size, footprint };
        if rule.is_conversion()
            && own.takes.iter().any(|take| request.visited >> take.goal.0 & 1 != 0)
        {
            return Ok(None);
        }
        for take in own.operands().filter(|take| take.spot == take.first) {
            let Some(operand) = self.derive(self.nested(rule, request, take))? else {
                return Ok(None);
            };
            let Footprint { coverings, takes } = operand.footprint;
            if let Some(&root) = coverings.first() {
                let echoes = own.operands().filter(|echo| echo.first == take.spot && *echo != take);
                let echoes = echoes.map(|echo| Covering { spot: echo.spot, runs: false, ..root });
                derivation.footprint.coverings.extend(echoes);
            }
            derivation.footprint.coverings.extend(coverings);
            derivation.footprint.takes.extend(takes);
            derivation.covered += operand.covered;
        }
        if request.spot.via.is_none() && !derivation.footprint.is_safe(self.sketch, |_, _| false) {
            self.is_unsure |= derivation.covered > rule.pattern.size || rule.goal != Goal::VALUE;
            return Ok(None);
        }
        Ok(Some(derivation))
    }

    fn nested(&self, rule: &Rule, request: Request, take: &Take) -> Request {
        let (goal, visited) = (take.goal, 1 << take.goal.0);
        if rule.is_conversion() {
            let root = self.sketch.vertices[ROOT].classes().next();
            let consumer = if request.goal == Goal::VALUE { root } else { request.consumer };
            return Request { goal, consumer, visited: request.visited | visited, ..request };
        }
        let owner =
            take.spot.via.and_then(|(owner, _)| self.sketch.vertices[owner].classes().next());
        Request { goal, spot: take.spot, consumer: owner, visited, depth: request.depth + 1 }
    }

    fn derive(&mut self, request: Request) -> Derived {
        let Some(vertex) = request.spot.vertex else { return Ok(None) };
        if !self.asked.contains(&(vertex, request.goal)) {
            self.asked.push((vertex, request.goal));
        }
        let mut best: Option<Derivation> = None;
        let preference = |found: &Derivation| (found.merit(), Reverse(found.rule.rank));
        for production in
            self.grammar.unguarded_at(request.goal, &self.sketch.vertices[vertex].cases)
        {
            best =
                best.into_iter().chain(self.try_rule(production, request)?).max_by_key(preference);
        }
        Ok(best)
    }
}
