//! Finds mistakes in a rule set without a graph to lower.
//!
//! # Contract
//!
//! A rule is called shadowed, or two rules ambiguous, only on proof. What cannot be decided gives
//! no finding: a guard, the mirror of a condition, a field pattern that is more than literals,
//! paths and ranges, or a search that runs out of [`Fuel`](symbolic_match::Fuel).
//!
//! All questions are asked of a [`SymbolicGraph`](symbolic_graph::SymbolicGraph), which stands for
//! a set of graphs. Where a rule matches only a part of that set, it is split and each part is
//! asked again.
//!
//! | Stage | Modules |
//! |---|---|
//! | What each rule accepts | [`grammar`], [`case`], [`values`] |
//! | From patterns to graphs | [`symbolic_graph`], [`unify`], [`witness`] |
//! | What selection would do there | [`symbolic_match`], [`symbolic_selection`], [`ranking`], [`fold_safety`] |
//! | One search for each kind of finding | [`shadow`], [`ambiguity`], [`never_safe`], [`coverage`], [`rewrites`] |

mod ambiguity;
mod case;
mod coverage;
mod finding;
mod fold_safety;
mod grammar;
mod never_safe;
mod ranking;
mod rewrites;
mod shadow;
mod symbolic_graph;
mod symbolic_match;
mod symbolic_selection;
mod unify;
mod values;
mod witness;

use std::fmt;

pub use finding::{Finding, FindingKind};

use crate::node::{NodeClass, NodeType};
use crate::rule::Rule;
use crate::select::Strategy;
use grammar::Grammar;

/// What [`RuleSet::check`](crate::RuleSet::check) found. It prints one paragraph for each finding.
#[derive(Clone)]
#[must_use = "assert that it is empty"]
pub struct Findings {
    findings: Vec<Finding>,
    rules: &'static [Rule],
    is_rewriting: bool,
    /// The classes that are judged or allowed.
    settled: Vec<&'static NodeClass>,
}

impl Findings {
    pub(crate) fn new(
        rules: &'static [Rule],
        strategy: Strategy,
        has_fallback: bool,
        is_rewriting: bool,
    ) -> Self {
        let grammar = Grammar::new(rules, is_rewriting);
        let mut findings = Vec::new();
        let mut contenders = vec![false; rules.len()];
        let mut declared: Vec<Vec<&Rule>> = Vec::new();
        for rule in rules {
            declared.extend(rule.is_first.then(Vec::new));
            declared[rule.index()].push(rule);
        }
        for expansions in &declared {
            let mut dead = Vec::new();
            for &rule in expansions {
                // Whether such a match has a place depends on the order of nodes.
                if rule.placing.is_some() {
                    dead.extend(never_safe::find(rule).filter(|_| !is_rewriting));
                    continue;
                }
                let refused = if is_rewriting {
                    rewrites::names_no_node(rule)
                } else {
                    never_safe::find(rule)
                };
                let preempted = || is_rewriting.then(|| rewrites::preempted(&grammar, rule))?;
                match refused.or_else(|| shadow::find(&grammar, rule, strategy)).or_else(preempted)
                {
                    Some(finding) => dead.push(finding),
                    None => {
                        contenders[rule.index] =
                            rule.is_unconditional() && !rule.allows("ambiguous")
                    }
                }
            }
            // A rule can fire if one of its expansions can.
            if dead.len() == expansions.len() && !expansions[0].allows("shadowed") {
                findings.extend(dead.into_iter().reduce(Finding::joined));
            }
        }
        findings.extend(declared.iter().filter_map(|expansions| {
            let mut losers = expansions.iter().filter(|rule| contenders[rule.index]);
            losers.find_map(|rule| ambiguity::find(&grammar, rule, &contenders, strategy))
        }));
        findings.extend(coverage::unproduced_operands(&grammar));
        let judged = declared.iter().filter(|it| is_rewriting && !it[0].allows("extra_results"));
        findings.extend(judged.filter_map(|expansions| {
            let all: Option<Vec<_>> =
                expansions.iter().copied().map(rewrites::extra_results).collect();
            all?.into_iter().next()
        }));

        let findings = Self { findings, rules, is_rewriting, settled: Vec::new() };
        if has_fallback || is_rewriting {
            return findings;
        }
        findings.judge(&grammar, coverage::expected_classes(rules))
    }

    /// Also demands an unconditional rule for each of `classes`, even where there is a fallback.
    ///
    /// Without this, those are judged that a pattern names, with the other variants of their enums.
    /// [`NodeType::classes`] lists those of a group, and
    /// [`Schema::all`](crate::reflect::Schema::all) all that are linked.
    pub fn with_classes(self, classes: impl IntoIterator<Item = &'static NodeClass>) -> Self {
        let grammar = Grammar::new(self.rules, self.is_rewriting);
        self.judge(&grammar, classes)
    }

    /// Lets the node type or group `T` go without an unconditional rule.
    ///
    /// Use it where guards, or field patterns on an enum, leave no case out between them.
    pub fn allow_partial<T: NodeType>(mut self) -> Self {
        self.findings
            .retain(|finding| !finding.class().is_some_and(|class| T::KINDS.contains(class)));
        self.settled.extend(T::classes());
        self
    }

    /// Drops the findings that are intended, such as one about a rule of another crate.
    pub fn allow(mut self, mut is_intended: impl FnMut(&Finding) -> bool) -> Self {
        self.findings.retain(|finding| !is_intended(finding));
        self
    }

    /// Whether nothing was found.
    pub fn is_empty(&self) -> bool {
        self.findings.is_empty()
    }

    /// The number of findings.
    pub fn len(&self) -> usize {
        self.findings.len()
    }

    /// The findings, grouped by kind.
    pub fn iter(&self) -> std::slice::Iter<'_, Finding> {
        self.findings.iter()
    }

    fn judge(
        mut self,
        grammar: &Grammar,
        classes: impl IntoIterator<Item = &'static NodeClass>,
    ) -> Self {
        for class in classes {
            if !self.settled.contains(&class) {
                self.settled.push(class);
                self.findings.extend(coverage::lacks_unconditional_rule(grammar, class));
            }
        }
        self
    }
}

impl Rule {
    fn allows(&self, finding: &str) -> bool {
        self.declaration.allow.contains(&finding)
    }
}

impl<'a> IntoIterator for &'a Findings {
    type Item = &'a Finding;
    type IntoIter = std::slice::Iter<'a, Finding>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl fmt::Display for Findings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_empty() {
            return f.write_str("no findings");
        }
        let paragraphs: Vec<_> = self.iter().map(Finding::to_string).collect();
        f.write_str(&paragraphs.join("\n\n"))
    }
}

impl fmt::Debug for Findings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self).finish()
    }
}
