//! Why each rule did or did not fire at a node, as users see it.

use std::fmt::{self, Debug};

use crate::rule::Rule;

/// What happened to one node in selection, and what each candidate rule did there.
///
/// It prints as a report, also under `{:?}`, so that an `unwrap` shows it.
#[derive(Clone)]
pub struct Explanation<Id> {
    pub(super) node: Id,
    pub(super) summary: String,
    /// The trials of each request for the node, under a line that says what was asked.
    pub(super) sections: Vec<(String, Vec<Trial>)>,
}

impl<Id: Copy> Explanation<Id> {
    /// The node.
    pub fn node(&self) -> Id {
        self.node
    }

    /// The candidates in order of preference: those for the node itself, then those for each
    /// of its operands where a guard or fold safety refused one, and for each operand that a user
    /// asked of it.
    pub fn trials(&self) -> impl Iterator<Item = &Trial> {
        self.sections.iter().flat_map(|(_, trials)| trials)
    }
}

impl<Id> fmt::Display for Explanation<Id> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.summary)?;
        for (heading, trials) in &self.sections {
            write!(f, "\n  {heading}:")?;
            if trials.is_empty() {
                f.write_str("\n    no rule has a pattern with this node type at its root")?;
            }
            for trial in trials {
                f.write_str("\n    ")?;
                trial.rule.write_marked(f, trial.failed.map(usize::from))?;
                write!(f, "\n      {}", trial.reason)?;
            }
        }
        Ok(())
    }
}

impl<Id> Debug for Explanation<Id> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// What one rule did at one node.
#[derive(Clone, Debug)]
pub struct Trial {
    pub(super) rule: &'static Rule,
    pub(super) outcome: Outcome,
    pub(super) reason: String,
    /// The position in the pattern at which it was stopped.
    pub(super) failed: Option<u8>,
}

impl Trial {
    /// The rule.
    pub fn rule(&self) -> &'static Rule {
        self.rule
    }

    /// The kind of thing that stopped it, if anything did.
    pub fn outcome(&self) -> Outcome {
        self.outcome
    }

    /// The outcome in words, with the nodes and rules involved.
    pub fn reason(&self) -> &str {
        &self.reason
    }
}

/// The kind of thing that stopped a rule at a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Outcome {
    /// Nothing: it is the best rule there.
    Won,
    /// It applies, but another rule is preferred.
    Outranked,
    /// Its pattern, or the consumer that it asks for, does not match.
    Mismatch,
    /// Its guard is false.
    Guard,
    /// It would cover a node that something else needs.
    Shared,
    /// It would repeat an effect, or move a node past what it may not pass.
    Effect,
    /// An operand that it takes cannot be built.
    Operand,
    /// It returns fewer values than are needed.
    Results,
    /// A stated limit, or the strategy, rules it out.
    Limit,
}
