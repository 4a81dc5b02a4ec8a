//! One mistake in a rule set, and how it reads.

use std::fmt;

use rustc_hash::FxHashSet;

use crate::node::NodeClass;
use crate::rule::Rule;

/// How many rules a finding prints.
const MAX_LISTED: usize = 8;

/// The kinds of [`Finding`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FindingKind {
    /// The first rule never fires, because one of the others is preferred wherever it applies.
    Shadowed,
    /// The rule never fires, because it takes the value of a node that it covers and may not copy.
    NeverSafe,
    /// Source order alone makes the first rule win over the second on some graph.
    Ambiguous,
    /// Some nodes of a type may have no rule. The rules are those that lower the type at times, or
    /// if there are none, those that fold it.
    NoUnconditionalRule,
    /// Nothing can build an operand type. The rules are those that take it.
    UnproducedOperand,
    /// The rewrite never fires, because its pattern is a bare name.
    NamesNoNode,
    /// The rewrite returns more ids than its root has results, and the rest are dropped.
    ExtraResults,
    /// The first rewrite never fires, because one of the others replaces an inner node of its match
    /// before it has its turn.
    Preempted,
}

/// One thing that [`RuleSet::check`](crate::RuleSet::check) found.
#[derive(Clone, Debug)]
pub struct Finding {
    pub(super) detail: Detail,
    pub(super) rules: Vec<&'static Rule>,
}

#[derive(Clone, Debug)]
pub(super) enum Detail {
    Shadowed,
    NeverSafe { capture: &'static str, class: &'static NodeClass, needs_duplicate: bool },
    Ambiguous { witness: String },
    NoUnconditionalRule { class: &'static NodeClass, has_rule: bool },
    UnproducedOperand(&'static str),
    NamesNoNode,
    Preempted,
    ExtraResults { class: &'static NodeClass, results: usize },
}

impl Finding {
    /// What is wrong.
    pub fn kind(&self) -> FindingKind {
        match self.detail {
            Detail::Shadowed => FindingKind::Shadowed,
            Detail::NeverSafe { .. } => FindingKind::NeverSafe,
            Detail::Ambiguous { .. } => FindingKind::Ambiguous,
            Detail::NoUnconditionalRule { .. } => FindingKind::NoUnconditionalRule,
            Detail::UnproducedOperand(_) => FindingKind::UnproducedOperand,
            Detail::Preempted => FindingKind::Preempted,
            Detail::NamesNoNode => FindingKind::NamesNoNode,
            Detail::ExtraResults { .. } => FindingKind::ExtraResults,
        }
    }

    /// The rules involved. [`FindingKind`] says which they are.
    pub fn rules(&self) -> &[&'static Rule] {
        &self.rules
    }

    /// For an ambiguity, a small graph that both rules match, written like a pattern.
    pub fn witness(&self) -> Option<&str> {
        if let Detail::Ambiguous { witness } = &self.detail { Some(witness) } else { None }
    }

    /// The node type that has no unconditional rule.
    pub fn class(&self) -> Option<&'static NodeClass> {
        if let Detail::NoUnconditionalRule { class, .. } = self.detail { Some(class) } else { None }
    }

    /// The name of the operand type that nothing builds.
    pub fn operand_type(&self) -> Option<&'static str> {
        if let Detail::UnproducedOperand(name) = self.detail { Some(name) } else { None }
    }

    fn headline(&self) -> String {
        match &self.detail {
            Detail::Shadowed => format!("`{}` can never fire", self.rules[0].method()),
            Detail::Preempted => format!(
                "`{}` can never fire: an inner node of its match is always rewritten first",
                self.rules[0].method()
            ),
            Detail::NeverSafe { capture, .. } => format!(
                "`{}` can never fire: it covers `{capture}` and also takes its value",
                self.rules[0].method()
            ),
            Detail::Ambiguous { witness } => {
                format!("source order alone chooses between two rules that match {witness}")
            }
            Detail::NoUnconditionalRule { class, has_rule } => {
                let lack = if *has_rule { "unconditional rule" } else { "rule of its own" };
                format!("`{}` has no {lack}", class.name())
            }
            Detail::UnproducedOperand(name) => {
                format!("nothing produces the operand type `{name}`")
            }
            Detail::NamesNoNode => {
                format!("`{}` can never fire: its pattern names no node", self.rules[0].method())
            }
            Detail::ExtraResults { class, results } => format!(
                "`{}` returns {}, but `{}` has {}",
                self.rules[0].method(),
                counted(self.rules[0].results, "id"),
                class.name(),
                counted(*results, "result")
            ),
        }
    }

    /// What the first rule is to the finding, and what the others are.
    fn roles(&self) -> [&'static str; 2] {
        match self.detail {
            Detail::Shadowed => ["the rule", "shadowed by"],
            Detail::Preempted => ["the rule", "preempted by"],
            Detail::NeverSafe { .. } | Detail::NamesNoNode | Detail::ExtraResults { .. } => {
                ["the rule"; 2]
            }
            Detail::Ambiguous { .. } => ["chosen", "passed over"],
            Detail::NoUnconditionalRule { has_rule: true, .. } => ["may not apply"; 2],
            Detail::NoUnconditionalRule { .. } => ["only folded by"; 2],
            Detail::UnproducedOperand(_) => ["taken by"; 2],
        }
    }

    fn help(&self) -> String {
        match self.detail {
            Detail::NeverSafe { capture, class, needs_duplicate } => {
                let input = class
                    .inputs()
                    .first()
                    .map(|input| format!(", or its input as `{capture}_{}`", input.name()));
                let duplicate =
                    needs_duplicate.then_some("; to compute it twice, mark the rule `duplicate`");
                format!(
                    "take the node as `{capture}: &{}Node`{}{}",
                    class.name(),
                    input.unwrap_or_default(),
                    duplicate.unwrap_or_default()
                )
            }
            Detail::Preempted => format!(
                "nodes are rewritten before their users, whatever the priorities: give what \
                 preempts it a later phase, as in `phase = {}`, or mark it `allow(shadowed)`",
                self.rules[0].phase().saturating_add(1)
            ),
            Detail::Shadowed => "remove it, raise its `priority`, guard what shadows it, or mark \
                                 it `allow(shadowed)`"
                .to_owned(),
            Detail::Ambiguous { .. } => {
                "give one a higher `priority` (field patterns do not count towards \
                                         rank), add a larger rule for this graph, or mark either \
                                         `allow(ambiguous)`"
                    .to_owned()
            }
            Detail::NoUnconditionalRule { class, has_rule: true }
                if self.rules.iter().all(|rule| rule.results == 0)
                    && class.results() != Some(0) =>
            {
                let name = class.name();
                format!(
                    "its rules return `()`, but a `{name}` has a result: declare it with \
                     `results = 0`, or add a rule that returns its value"
                )
            }
            Detail::NoUnconditionalRule { class, .. } => format!(
                "add an unguarded rule that covers this node alone and returns all its results; \
                 if no graph needs one, call `.allow_partial::<{}Node>()` on the findings",
                class.name()
            ),
            Detail::UnproducedOperand(name) => {
                format!("add a rule that returns `{name}` without taking one")
            }
            Detail::NamesNoNode => {
                "name the node types that it rewrites, as in `(Add x y)`, or a group of them"
                    .to_owned()
            }
            Detail::ExtraResults { results, .. } => format!(
                "{}, or mark it `allow(extra_results)` to drop the rest",
                if results == 0 { "return `()`" } else { "return one id for each result" }
            ),
        }
    }
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.headline())?;
        for (index, rule) in self.rules.iter().take(MAX_LISTED).enumerate() {
            write!(f, "  {}: {rule}", self.roles()[index.min(1)])?;
            if rule.priority() != 0 {
                write!(f, ", priority {}", rule.priority())?;
            }
            if let Some(guard) = rule.guard() {
                write!(f, ", when {guard}")?;
            }
            writeln!(f)?;
        }
        if self.rules.len() > MAX_LISTED {
            writeln!(f, "  and {} more", self.rules.len() - MAX_LISTED)?;
        }
        write!(f, "  help: {}", self.help())
    }
}

impl Finding {
    /// Adds the rivals of another expansion of the same rule.
    pub(super) fn joined(mut self, other: Self) -> Self {
        if matches!(
            (&self.detail, other.detail),
            (Detail::Shadowed, Detail::Shadowed) | (Detail::Preempted, Detail::Preempted)
        ) {
            self.rules = declared(self.rules.into_iter().chain(other.rules));
        }
        self
    }
}

/// One expansion for each rule.
pub(super) fn declared(rules: impl IntoIterator<Item = &'static Rule>) -> Vec<&'static Rule> {
    let mut seen = FxHashSet::default();
    rules.into_iter().filter(|rule| seen.insert(rule.index())).collect()
}
