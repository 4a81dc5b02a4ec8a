//! Proves that a rule never fires: wherever it applies, so does a rule that is preferred.
//!
//! The symbolic graph is the rule's own pattern. That the rule applies is a premise, so a rival
//! that covers a part of the same nodes cannot be refused for an effect in the way, and is refused
//! for sharing only where the rule copies a node, or absorbs it through an edge that the rival does
//! not follow.

use super::case::Case;
use super::finding::{Detail, Finding, declared};
use super::fold_safety::{SymbolicFold, may_copy};
use super::grammar::{Grammar, Production, reachable};
use super::ranking::{always_beats, beats_as_written, costs_no_more};
use super::symbolic_graph::{ROOT, Split, SymbolicGraph};
use super::symbolic_match::{Answer, Fuel, Occurrence, any, embed, holds_throughout};
use crate::node::NodeClass;
use crate::rule::{Goal, Rule};
use crate::select::Strategy;

pub(super) fn find(grammar: &Grammar, rule: &'static Rule, strategy: Strategy) -> Option<Finding> {
    let production = grammar.production(rule).filter(|_| !constrains_twice(rule))?;
    let graph = SymbolicGraph::of(production)?;
    let mut rivals = grammar.unguarded_at(rule.goal, &production.cases[0]);
    rivals.retain(|rival| is_rival(rival.rule, rule, strategy));

    let (fuel, mut shadows) = (Fuel::new(), Vec::new());
    let is_shadowed = holds_throughout(graph, &fuel, |graph| {
        let written = written_order(production, graph);
        let own = SymbolicFold::new(rule, graph, &written);
        let looked_at = rule.pattern.looked_at.iter().map(|&at| written[at].vertex).collect();
        let claim = Claim { grammar, rule, graph, own, looked_at, strategy };
        any(rivals.iter().map(|rival| {
            let accept = &mut |occurrences: &[Occurrence]| claim.loses_to(rival.rule, occurrences);
            let wins = embed(rival, graph, Occurrence::ROOT, &fuel, accept)?;
            shadows.extend(wins.then_some(rival.rule));
            Ok(wins)
        }))
    });
    shadows.sort_by_key(|shadow| shadow.index);
    is_shadowed.then(|| Finding {
        detail: Detail::Shadowed,
        rules: declared([vec![rule], shadows].concat()),
    })
}

/// Two patterns on one node can meet in several orders, which one symbolic graph cannot show.
pub(super) fn constrains_twice(rule: &Rule) -> bool {
    rule.pattern.steps.iter().any(|step| {
        let is_again =
            step.is_echo || (step.position.same_as.is_some() && !rule.pattern.looked_at.is_empty());
        is_again && (step.position.arguments.is_some() || !step.position.fields.is_empty())
    })
}

/// What can be told without matching. A backend is meant to beat the rules that it inherits.
fn is_rival(rival: &Rule, rule: &Rule, strategy: Strategy) -> bool {
    let serves_as_many = || match rule.consumers() {
        Some(classes) => classes.into_iter().all(|class| rival.serves(Some(class))),
        None => rival.serves(None),
    };
    beats_as_written(rival, rule)
        && !rival.is_sibling(rule)
        && rival.phase() == rule.phase()
        && rival.inheritance >= rule.inheritance
        && costs_no_more(rival, rule, strategy)
        && serves_as_many()
}

pub(super) fn written_order(production: &Production, graph: &SymbolicGraph) -> Vec<Occurrence> {
    let mut occurrences = vec![Occurrence::ROOT];
    for step in &production.pattern().steps[1..] {
        let owner = occurrences[step.parent].vertex.unwrap_or(ROOT);
        occurrences.push(Occurrence::input(graph, owner, step.edge));
    }
    occurrences
}

/// The premise that `rule` applies to a graph of `graph`.
struct Claim<'a> {
    grammar: &'a Grammar,
    rule: &'a Rule,
    graph: &'a SymbolicGraph,
    own: SymbolicFold,
    looked_at: Vec<Option<usize>>,
    strategy: Strategy,
}

impl Claim<'_> {
    fn loses_to(&self, rival: &Rule, occurrences: &[Occurrence]) -> Answer {
        let theirs = SymbolicFold::new(rival, self.graph, occurrences);
        if !self.sees_enough(rival, &theirs, occurrences) {
            return Ok(false);
        }
        let is_twin = self.has_same_operands(rival, &theirs);
        let wins = self.gives_enough_results(rival)
            && (is_twin || self.wins_whatever_the_operands(rival))
            && self.is_no_dearer(rival, &theirs)
            && self.is_never_refused(rival, &theirs, is_twin);
        // Safety and results go by class, so the rival may yet win for each class by itself.
        let is_mixed = |&node: &usize| {
            let traits = |class: &NodeClass| {
                (may_copy(class, false), may_copy(class, true), class.effect(), class.results())
            };
            let cases = &self.graph.vertices[node].cases;
            cases.iter().any(|case| traits(case.class) != traits(cases[0].class))
        };
        match self.graph.nodes().find(is_mixed) {
            Some(node) if !wins => Err(Split::Cases(node)),
            _ => Ok(wins),
        }
    }

    /// That the rule looks at a node shows neither that it can be covered, nor the reverse.
    fn sees_enough(&self, rival: &Rule, theirs: &SymbolicFold, occurrences: &[Occurrence]) -> bool {
        let looks_too = |&position: &usize| self.looked_at.contains(&occurrences[position].vertex);
        rival.pattern.looked_at.iter().all(looks_too)
            && theirs.covered.iter().all(|edge| !self.looked_at.contains(&edge.at.vertex))
    }

    fn gives_enough_results(&self, rival: &Rule) -> bool {
        let root = &self.graph.vertices[ROOT];
        let most = root.classes().map(|class| class.results().unwrap_or(usize::MAX)).max();
        rival.results >= self.rule.results.min(most.unwrap_or(usize::MAX))
    }

    /// Whether both ask for the same operands under the same conditions, and so get the same.
    fn has_same_operands(&self, rival: &Rule, theirs: &SymbolicFold) -> bool {
        if rival.is_conversion() {
            return self.rule.is_conversion() && theirs.takes == self.own.takes;
        }
        let is_shareable = |at: Occurrence| {
            at.vertex.is_some_and(|v| {
                self.graph.vertices[v].classes().all(|class| may_copy(class, false))
            })
        };
        let mut covered = self.own.covered.iter().map(|edge| edge.at);
        theirs.operands().eq(self.own.operands())
            && !rival.lowers_covered
            && covered.all(|at| theirs.follows(at.via) || is_shareable(at))
    }

    fn wins_whatever_the_operands(&self, rival: &Rule) -> bool {
        let Grammar { rules, .. } = self.grammar;
        // A conversion is refused if it leads back to a type that the derivation started from.
        let may_cycle = || {
            rival.needs().any(|(_, goal)| {
                goal != Goal::VALUE
                    || reachable(rules, goal, Rule::is_conversion).contains(&rival.goal)
            })
        };
        let applies = if rival.is_conversion() {
            !may_cycle()
        } else {
            self.grammar.operands_are_certain(rival)
        };
        applies && (always_beats(rival, self.rule) || !self.grammar.may_grow(self.rule))
    }

    /// Prices depend on the graph, unless both matches cover and take the same.
    fn is_no_dearer(&self, rival: &Rule, theirs: &SymbolicFold) -> bool {
        self.strategy != Strategy::Cheapest
            || (theirs.takes == self.own.takes && rival.pattern.size == self.rule.pattern.size)
    }

    fn is_never_refused(&self, rival: &Rule, theirs: &SymbolicFold, is_twin: bool) -> bool {
        let is_operand = rival.goal != Goal::VALUE;
        let covers_unshareable = theirs
            .covered
            .iter()
            .any(|edge| (is_operand || edge.at.via.is_some()) && self.may_need_duplicate(edge.at));
        if covers_unshareable && self.rule.declaration.duplicate && !rival.declaration.duplicate {
            return false;
        }
        let may_share = !self.rule.declaration.exclusive || self.rule.lowers_covered;
        if covers_unshareable && may_share && rival.declaration.exclusive {
            return false;
        }
        let vertices = &self.graph.vertices;
        let operands_may_share = |vertex: usize| {
            vertices[vertex]
                .classes()
                .any(|class| self.grammar.operands_may_cover(self.rule, class))
        };
        (is_twin || !theirs.uncopyable().any(operands_may_share))
            && theirs.is_safe(self.graph, |a, b| self.may_be_one_node(a, b))
    }

    fn may_need_duplicate(&self, at: Occurrence) -> bool {
        let needs_it = |class: &NodeClass| may_copy(class, true) && !may_copy(class, false);
        at.vertex.is_some_and(|vertex| self.graph.vertices[vertex].classes().any(needs_it))
    }

    fn may_be_one_node(&self, a: usize, b: usize) -> bool {
        let [first, second] = [a, b].map(|vertex| &self.graph.vertices[vertex].cases);
        // A mirrored node may be seen in two ways.
        let meet = |a: &Case| {
            second.iter().any(|b| a.meets(b) || (a.class == b.class && a.class.is_mirrored()))
        };
        first.iter().any(meet) && !self.graph.is_above(a, b) && !self.graph.is_above(b, a)
    }
}
