//! Finds the mistakes that only a rewrite can make.

use super::finding::{Detail, Finding, declared};
use super::fold_safety::may_copy;
use super::grammar::Grammar;
use super::shadow::{constrains_twice, written_order};
use super::symbolic_graph::SymbolicGraph;
use super::symbolic_match::{Fuel, Occurrence, any, embed, holds_throughout};
use crate::rule::{Goal, Rule};

/// A bare name converts between operand types, of which rewriting has none.
pub(super) fn names_no_node(rule: &'static Rule) -> Option<Finding> {
    (rule.is_conversion() && !rule.matches_any_node())
        .then(|| Finding { detail: Detail::NamesNoNode, rules: vec![rule] })
}

/// A rule for several classes may return as many ids as the one with the most results needs.
pub(super) fn extra_results(rule: &'static Rule) -> Option<Finding> {
    let classes = rule.pattern.steps[0].classes.iter().copied();
    let class = classes.max_by_key(|class| class.results().unwrap_or(usize::MAX))?;
    let results = rule.placing.as_ref().map_or(class.results(), |placing| placing.values())?;
    // Returning the root's id is how a rewrite declines, even if the root has no result.
    let useful = results.max(usize::from(rule.may_decline));
    let is_counted = rule.goal == Goal::VALUE && rule.results != usize::MAX;
    (is_counted && rule.results > useful)
        .then(|| Finding { detail: Detail::ExtraResults { class, results }, rules: vec![rule] })
}

/// Proves that wherever `rule` would match, an inner node has been rewritten by then.
pub(super) fn preempted(grammar: &Grammar, rule: &'static Rule) -> Option<Finding> {
    let production = grammar.production(rule).filter(|_| !constrains_twice(rule))?;
    // The rules of a later phase may bring back what an earlier one has removed.
    let earlier =
        grammar.rules.iter().filter(|it| it.phase() <= rule.phase() && !it.is_sibling(rule));
    let phase = earlier.map(Rule::phase).max()?;
    let (fuel, mut found) = (Fuel::new(), Vec::new());
    let inner = (1..production.cases.len()).filter(|&at| {
        rule.pattern.steps[at].is_typed() && rule.pattern.steps[at].position.result == 0
    });
    let rivals = inner.flat_map(|at| {
        let rivals = grammar.unguarded_at(Goal::VALUE, &production.cases[at]).into_iter();
        rivals
            .filter(|it| it.rule.phase() == phase && !it.rule.is_sibling(rule))
            .map(move |it| (at, it))
    });
    let rivals: Vec<_> = rivals.collect();
    let graph = SymbolicGraph::of(production).filter(|_| !rivals.is_empty())?;
    let is_preempted = holds_throughout(graph, &fuel, |graph| {
        let written = written_order(production, graph);
        any(rivals.iter().map(|&(at, small)| {
            let accept =
                &mut |own: &[Occurrence]| Ok(is_never_refused(small.rule, own, rule, graph));
            let fires = embed(small, graph, written[at], &fuel, accept)?;
            found.extend(fires.then_some(small.rule));
            Ok(fires)
        }))
    });
    found.sort_by_key(|small| small.index);
    let rules = declared([vec![rule], found].concat());
    is_preempted.then_some(Finding { detail: Detail::Preempted, rules })
}

/// Whether `small` applies at `own`, given that `large` would have applied at the graph's root.
fn is_never_refused(small: &Rule, own: &[Occurrence], large: &Rule, graph: &SymbolicGraph) -> bool {
    let classes =
        |at: usize| own[at].vertex.into_iter().flat_map(|it| graph.vertices[it].classes());
    // An exclusive rule shows all the uses of what it covers, unless two of its nodes are one.
    let is_unshared = |class| {
        let alike =
            graph.nodes().filter(|&it| graph.vertices[it].classes().any(|own| own == class));
        large.declaration.exclusive
            && !large.lowers_covered
            && alike.flat_map(|it| graph.uses(it)).count() == 1
    };
    let may_cover = |class| may_copy(class, !small.declaration.exclusive || is_unshared(class));
    small.pattern.covered.iter().skip(1).all(|&at| classes(at).all(may_cover))
        && classes(0).all(|class| class.results().unwrap_or(usize::MAX) <= small.results)
}
