//! Finds what the rules leave out: node types that may have no rule, and operands that none builds.

use rustc_hash::FxHashSet;

use super::case::Case;
use super::finding::{Detail, Finding, declared};
use super::grammar::{Grammar, derivable, reachable};
use super::symbolic_graph::SymbolicGraph;
use super::symbolic_match::{Fuel, Occurrence, any, embed, holds_throughout};
use crate::node::NodeClass;
use crate::rule::{Goal, ParameterKind, Rule};

/// The classes that the rules name, and the other variants of their enums.
pub(super) fn expected_classes(rules: &[Rule]) -> Vec<&'static NodeClass> {
    let steps = rules.iter().flat_map(|rule| &rule.pattern.steps);
    let mut seen = FxHashSet::default();
    let mut classes = Vec::new();
    for &class in steps.flat_map(|step| &step.classes) {
        if !seen.contains(&std::ptr::from_ref(class)) {
            let family = (class.shape().family)();
            seen.extend(family.iter().map(|&member| std::ptr::from_ref(member)));
            classes.extend(family);
        }
    }
    classes
}

/// Any fold can be refused, so only rules that cover one node count. Their field patterns and list
/// lengths may cover the class between them.
pub(super) fn lacks_unconditional_rule(
    grammar: &Grammar,
    class: &'static NodeClass,
) -> Option<Finding> {
    let results = class.results().unwrap_or(usize::MAX);
    let is_sure = |rule: &Rule| {
        rule.is_unconditional()
            && rule.serves(Some(class))
            && (rule.goal != Goal::VALUE || rule.results >= results)
    };
    let cases = vec![Case::any(class)];
    // A conversion lowers whatever the rules of its operand type cover.
    let goals = reachable(grammar.rules, Goal::VALUE, |rule| rule.is_conversion() && is_sure(rule));
    let mut sure: Vec<_> =
        goals.iter().flat_map(|&goal| grammar.unguarded_at(goal, &cases)).collect();
    sure.retain(|production| match production.rule {
        rule if rule.is_conversion() => is_sure(rule) && rule.needs().next().is_none(),
        rule => is_sure(rule) && grammar.operands_are_certain(rule),
    });

    let fuel = Fuel::new();
    let is_covered = holds_throughout(SymbolicGraph::rooted_at(cases), &fuel, |graph| {
        any(sure.iter().map(|rule| embed(rule, graph, Occurrence::ROOT, &fuel, &mut |_| Ok(true))))
    });
    (!is_covered).then(|| {
        let is_rooted_here = |rule: &&Rule| {
            goals.contains(&rule.goal) && rule.pattern.steps[0].classes.contains(&class)
        };
        let names_it =
            |rule: &&Rule| rule.pattern.steps.iter().any(|step| step.classes.contains(&class));
        let mut rules: Vec<_> = grammar.rules.iter().filter(is_rooted_here).collect();
        let has_rule = !rules.is_empty();
        if !has_rule {
            rules.extend(grammar.rules.iter().filter(names_it));
        }
        rules.sort_by_key(|rule| (rule.pattern.size, rule.rank));
        Finding { detail: Detail::NoUnconditionalRule { class, has_rule }, rules: declared(rules) }
    })
}

/// Types that are built only from each other count too. One that merely waits on those does not.
pub(super) fn unproduced_operands(grammar: &Grammar) -> Vec<Finding> {
    let rules = grammar.rules;
    let produced = derivable(rules, |_| true);
    let mut missing: Vec<_> = rules.iter().flat_map(operand_names).collect();
    missing.retain(|(goal, _)| !produced.contains(goal));
    missing.sort_unstable();
    missing.dedup();
    let is_cause = |goal: Goal| {
        let mut beneath = reachable(rules, goal, |_| true).into_iter();
        beneath.all(|other| {
            produced.contains(&other) || reachable(rules, other, |_| true).contains(&goal)
        })
    };
    let finding = |(goal, name)| Finding {
        detail: Detail::UnproducedOperand(name),
        rules: declared(rules.iter().filter(|rule| rule.operand_goals().any(|own| own == goal))),
    };
    missing.into_iter().filter(|&(goal, _)| is_cause(goal)).map(finding).collect()
}

fn operand_names(rule: &Rule) -> impl Iterator<Item = (Goal, &'static str)> {
    let names = rule.signature.parameters.iter().filter_map(|parameter| match parameter.kind {
        ParameterKind::Operand(operand) => Some(operand.short_name()),
        _ => None,
    });
    rule.operand_goals().zip(names)
}
