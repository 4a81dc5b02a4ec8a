//! Counts of what fired.

use std::collections::BTreeMap;
use std::fmt;

use crate::rule::Rule;

/// How often each rule of a set fired, over any number of graphs. It prints as a report.
#[derive(Clone, Debug)]
pub struct Coverage {
    rules: &'static [Rule],
    counts: Vec<u64>,
    /// By the indices of the rule that lost a match, and of the one that destroyed it.
    preemptions: BTreeMap<[usize; 2], u64>,
}

impl Coverage {
    pub(crate) fn new(rules: &'static [Rule]) -> Self {
        let counts = vec![0; rules.iter().filter(|rule| rule.is_first).count()];
        Self { rules, counts, preemptions: BTreeMap::new() }
    }

    pub(crate) fn is_of(&self, rules: &[Rule]) -> bool {
        std::ptr::eq(self.rules, rules)
    }

    pub(crate) fn count(&mut self, rule: &Rule) {
        self.counts[rule.index()] += 1;
    }

    pub(crate) fn count_preemption(&mut self, large: &Rule, small: &Rule) {
        *self.preemptions.entry([large.index(), small.index()]).or_default() += 1;
    }

    /// Adds the counts of `other`. Those of another rule set are ignored.
    pub fn merge(&mut self, other: &Self) {
        if self.is_of(other.rules) {
            self.counts.iter_mut().zip(&other.counts).for_each(|(count, more)| *count += more);
            for (&pair, more) in &other.preemptions {
                *self.preemptions.entry(pair).or_default() += more;
            }
        }
    }

    /// How often any rule fired.
    pub fn total(&self) -> u64 {
        self.counts.iter().sum()
    }

    /// Each rule with the number of times that it fired.
    pub fn counts(&self) -> impl Iterator<Item = (&'static Rule, u64)> {
        self.rules.iter().filter(|rule| rule.is_first).zip(self.counts.iter().copied())
    }

    /// In rewriting: each rule whose pattern fitted until another rule replaced an inner node of the
    /// match, with that other rule and how often it happened. Guards are not asked.
    pub fn preempted(&self) -> impl Iterator<Item = (&'static Rule, &'static Rule, u64)> {
        let rules: Vec<_> = self.counts().map(|(rule, _)| rule).collect();
        self.preemptions
            .iter()
            .map(move |(&[large, small], &count)| (rules[large], rules[small], count))
    }

    /// The rules that never fired.
    pub fn never_fired(&self) -> impl Iterator<Item = &'static Rule> {
        self.counts().filter(|&(_, count)| count == 0).map(|(rule, _)| rule)
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut counts: Vec<_> = self.counts().collect();
        counts.sort_by_key(|&(rule, count)| (std::cmp::Reverse(count), rule.rank));
        let preempted: Vec<_> = self.preempted().collect();
        for (rule, count) in counts {
            match count {
                0 => writeln!(f, "{:>10}  {rule}", "never")?,
                _ => writeln!(f, "{count:>10}  {rule}")?,
            }
            for (_, small, count) in preempted.iter().filter(|it| it.0.index() == rule.index()) {
                let (lost, method) =
                    (if *count == 1 { "match" } else { "matches" }, small.method());
                writeln!(
                    f,
                    "{:12}lost {count} {lost} to `{method}`, which rewrote an inner node first",
                    ""
                )?;
            }
        }
        write!(
            f,
            "{} of {} rules fired",
            self.counts.len() - self.never_fired().count(),
            self.counts.len()
        )
    }
}
