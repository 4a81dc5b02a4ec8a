//! One rule, apart from its code: what the macro declared, and the tables made from that.

mod declaration;
mod inputs;
mod listing;
mod order;
mod pattern;

use std::fmt;

pub use declaration::{
    Accepted, Argument, Declaration, FieldTest, OperandType, Output, Parameter, ParameterKind,
    Position, Signature,
};
pub(crate) use inputs::{Input, Source};
pub use order::Origin;
pub(crate) use order::source_keys;
pub(crate) use pattern::{Edge, MAX_POSITIONS, Pattern, Step};

use inputs::Need;

/// What a derivation must produce: a node's values, or an operand of one type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Goal(pub u8);

impl Goal {
    pub const VALUE: Self = Self(0);

    pub fn index(self) -> usize {
        self.0.into()
    }
}

/// A registered `#[match_rule]`.
///
/// It prints as its method, pattern and source. The alternate form, `{:#}`, adds its options,
/// variants and position table.
pub struct Rule {
    pub(crate) declaration: &'static Declaration,
    pub(crate) pattern: Pattern,
    pub(crate) signature: Signature,
    pub(crate) goal: Goal,
    /// How many values the method returns: `usize::MAX` if only its body knows.
    pub(crate) results: usize,
    /// What each of the signature's parameters takes, by its index.
    pub(crate) sources: Vec<Source>,
    needs: Vec<Need>,
    pub(crate) has_operands: bool,
    pub(crate) has_operand_list: bool,
    /// Whether the pattern asks for a result other than a node's first.
    pub(crate) names_results: bool,
    /// Whether the method takes the value of a node that the pattern covers.
    pub(crate) lowers_covered: bool,
    /// Whether it is a rewrite that can return its root, and so leave it to the next rule.
    pub(crate) may_decline: bool,
    /// 0 for the backend's own rules, 1 for those of its parents, and so on.
    pub(crate) inheritance: usize,
    /// The place in the order of inheritance and source, which settles ties.
    pub(crate) rank: usize,
    /// The place in the rule set.
    pub(crate) index: usize,
}

impl Rule {
    pub(crate) fn new(
        declaration: &'static Declaration,
        signature: Signature,
        inheritance: usize,
        goal_of: &impl Fn(&OperandType) -> Goal,
    ) -> Self {
        let pattern = Pattern::new(declaration.positions);
        let sources: Vec<_> =
            signature.parameters.iter().map(|parameter| Source::new(parameter, &pattern)).collect();
        let needs = inputs::needs(&signature, &sources, &pattern, goal_of);
        let (goal, results) = match &signature.output {
            Output::Values(count) => (Goal::VALUE, count.unwrap_or(usize::MAX)),
            Output::Operand(operand) => (goal_of(operand), 1),
        };
        Self {
            has_operands: needs.iter().any(|need| need.goal != Goal::VALUE),
            has_operand_list: needs.iter().any(|need| need.goal != Goal::VALUE && need.is_list()),
            names_results: declaration.positions.iter().any(|position| position.result > 0),
            lowers_covered: needs.iter().any(|need| need.takes_covered(&pattern)),
            declaration,
            pattern,
            signature,
            goal,
            results,
            sources,
            needs,
            inheritance,
            may_decline: false,
            rank: 0,
            index: 0,
        }
    }

    /// The name of the method or function.
    pub fn method(&self) -> &'static str {
        self.declaration.method
    }

    /// The pattern, with its white space tidied.
    pub fn pattern(&self) -> &'static str {
        self.declaration.pattern
    }

    /// The text of the `when` guard.
    pub fn guard(&self) -> Option<&'static str> {
        self.declaration.guard
    }

    /// The rule's `priority`. The default is 0.
    pub fn priority(&self) -> i32 {
        self.declaration.priority
    }

    /// The file that holds the rule.
    pub fn file(&self) -> &'static str {
        self.declaration.file
    }

    /// The line of the rule's attribute.
    pub fn line(&self) -> u32 {
        self.declaration.line
    }

    /// The rule's place among the rules of its set.
    #[inline]
    pub fn index(&self) -> usize {
        self.index
    }

    /// The name of the operand type that the rule builds, if it builds one.
    pub fn operand_type(&self) -> Option<&'static str> {
        match &self.signature.output {
            Output::Operand(operand) => Some(operand.short_name()),
            Output::Values(_) => None,
        }
    }

    /// Whether it applies wherever it matches and is safe.
    pub(crate) fn is_unconditional(&self) -> bool {
        self.guard().is_none() && !self.may_decline
    }

    /// Whether the pattern is a bare name, which converts between types and covers no node.
    pub(crate) fn is_conversion(&self) -> bool {
        self.pattern.size == 0
    }
}

impl fmt::Debug for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Rule({} {:?})", self.method(), self.pattern())
    }
}
