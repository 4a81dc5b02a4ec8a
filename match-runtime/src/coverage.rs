//! Counts of what fired.

use std::fmt;

use crate::rule::Rule;

/// How often each rule of a set fired, over any number of graphs. It prints as a report.
#[derive(Clone, Debug)]
pub struct Coverage {
    rules: &'static [Rule],
    counts: Vec<u64>,
}

impl Coverage {
    pub(crate) fn new(rules: &'static [Rule]) -> Self {
        Self { rules, counts: vec![0; rules.iter().filter(|rule| rule.is_first).count()] }
    }

    pub(crate) fn is_of(&self, rules: &[Rule]) -> bool {
        std::ptr::eq(self.rules, rules)
    }

    pub(crate) fn count(&mut self, rule: &Rule) {
        self.counts[rule.index()] += 1;
    }

    /// Adds the counts of `other`. Those of another rule set are ignored.
    pub fn merge(&mut self, other: &Self) {
        if self.is_of(other.rules) {
            self.counts.iter_mut().zip(&other.counts).for_each(|(count, more)| *count += more);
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

    /// The rules that never fired.
    pub fn never_fired(&self) -> impl Iterator<Item = &'static Rule> {
        self.counts().filter(|&(_, count)| count == 0).map(|(rule, _)| rule)
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut counts: Vec<_> = self.counts().collect();
        counts.sort_by_key(|&(rule, count)| (std::cmp::Reverse(count), rule.rank));
        for (rule, count) in counts {
            match count {
                0 => writeln!(f, "{:>10}  {rule}", "never")?,
                _ => writeln!(f, "{count:>10}  {rule}")?,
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
