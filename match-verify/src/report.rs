//! What a verification found, and how it prints.

use std::fmt;
use std::ops::Deref;

use match_runtime::{Rule, RuleSetError};

/// What was shown of a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Verdict {
    /// Right for all inputs, and the rule has no constant or type that was only sampled.
    Proved,
    /// Right for all run-time inputs, with sampled constants, operands or lists.
    ProvedOnWitnesses,
    /// Right on sampled inputs: there was no solver, no time, or no formula for an operation.
    Tested,
    /// No witness made the rule fire, or none could be run.
    Unreached,
    /// A witness shows it.
    Wrong,
}

impl Verdict {
    const ALL: [Self; 5] =
        [Self::Proved, Self::ProvedOnWitnesses, Self::Tested, Self::Unreached, Self::Wrong];
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Proved => "proved",
            Self::ProvedOnWitnesses => "proved on witnesses",
            Self::Tested => "tested",
            Self::Unreached => "unreached",
            Self::Wrong => "wrong",
        })
    }
}

/// Inputs on which a graph, and what a rule made of it, behave differently.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    inputs: String,
    before: String,
    after: String,
}

impl Difference {
    /// The inputs, what the graph gives and what the code gives, as a report is to print them.
    pub fn new(
        inputs: impl Into<String>,
        before: impl Into<String>,
        after: impl Into<String>,
    ) -> Self {
        Self { inputs: inputs.into(), before: before.into(), after: after.into() }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Evidence {
    Difference(Difference),
    /// Completes "gives ...".
    Fault(String),
}

#[derive(Clone, Debug)]
pub(crate) struct Counterexample {
    /// The graph, and what became of it.
    pub texts: [String; 2],
    pub evidence: Evidence,
    pub others: Vec<&'static Rule>,
}

/// The verdict on one rule. It dereferences to the rule, and a wrong one prints its counterexample.
#[derive(Clone, Debug)]
pub struct RuleReport {
    pub(crate) rule: &'static Rule,
    pub(crate) verdict: Verdict,
    pub(crate) note: String,
    pub(crate) counterexample: Option<Counterexample>,
}

impl RuleReport {
    /// The rule.
    pub fn rule(&self) -> &'static Rule {
        self.rule
    }

    /// What was shown of it.
    pub fn verdict(&self) -> Verdict {
        self.verdict
    }
}

impl Deref for RuleReport {
    type Target = Rule;

    fn deref(&self) -> &Rule {
        self.rule
    }
}

impl fmt::Display for RuleReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.verdict, self.rule)?;
        if !self.note.is_empty() {
            write!(f, ": {}", self.note)?;
        }
        let Some(Counterexample { texts, evidence, others }) = &self.counterexample else {
            return Ok(());
        };
        let mut entry = |label: &str, text: &str| {
            let labels = std::iter::once(label).chain(std::iter::repeat(""));
            labels.zip(text.lines()).try_for_each(|(label, line)| write!(f, "\n  {label:8} {line}"))
        };
        entry("graph", &texts[0])?;
        entry("becomes", &texts[1])?;
        entry("using", &Vec::from_iter(others.iter().map(|rule| rule.method())).join(", "))?;
        match evidence {
            Evidence::Difference(Difference { inputs, before, after }) => {
                entry("inputs", inputs)?;
                entry("before", before)?;
                entry("after", after)
            }
            Evidence::Fault(fault) => entry("gives", fault),
        }
    }
}

/// The verdicts on a set of rules, in source order.
///
/// It prints as a table, then each counterexample, then the counts.
#[derive(Clone, Debug)]
#[must_use = "a report fails no test by itself: call `assert_verified`"]
pub struct Report {
    pub(crate) rules: Vec<RuleReport>,
    /// Why nothing could be proved.
    pub(crate) no_solver: Option<String>,
    pub(crate) error: Option<RuleSetError>,
}

impl Report {
    pub(crate) fn failed(error: RuleSetError) -> Self {
        Self { rules: Vec::new(), no_solver: None, error: Some(error) }
    }

    /// Every rule that was verified.
    pub fn iter(&self) -> impl Iterator<Item = &RuleReport> {
        self.rules.iter()
    }

    /// The rules that were found wrong.
    pub fn wrong(&self) -> impl Iterator<Item = &RuleReport> {
        self.iter().filter(|rule| rule.verdict == Verdict::Wrong)
    }

    /// How many rules have this verdict.
    pub fn count(&self, verdict: Verdict) -> usize {
        self.iter().filter(|rule| rule.verdict == verdict).count()
    }

    /// Why the rules make no rule set, in which case none was verified.
    pub fn error(&self) -> Option<&RuleSetError> {
        self.error.as_ref()
    }

    /// For a test.
    ///
    /// # Panics
    ///
    /// With the report, if a rule is wrong or unreached, or if no rule was verified.
    #[track_caller]
    pub fn assert_verified(&self) {
        let failures = self.count(Verdict::Wrong) + self.count(Verdict::Unreached);
        assert!(failures == 0 && !self.rules.is_empty(), "the rules are not verified:\n{self}");
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(error) = &self.error {
            return error.fmt(f);
        }
        let widest = |width: fn(&RuleReport) -> usize| self.iter().map(width).max().unwrap_or(0);
        let verdicts = widest(|rule| rule.verdict.to_string().len());
        let methods = widest(|rule| rule.method().chars().count());
        let patterns = widest(|rule| rule.pattern().chars().count()).min(48);
        for RuleReport { rule, verdict, note, .. } in self.iter() {
            let (method, pattern) = (rule.method(), rule.pattern());
            let row =
                format!("{verdict:verdicts$}  {method:methods$}  {pattern:patterns$}  {note}");
            writeln!(f, "{}", row.trim_end())?;
        }
        self.wrong().try_for_each(|rule| writeln!(f, "\n{rule}"))?;
        writeln!(f)?;
        if let Some(reason) = &self.no_solver {
            writeln!(f, "Tested only, with no proofs: {reason}.")?;
        }
        let counts = Verdict::ALL.map(|verdict| format!("{} {verdict}", self.count(verdict)));
        f.write_str(&counts.join(", "))
    }
}
