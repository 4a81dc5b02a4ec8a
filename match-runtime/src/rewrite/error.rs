//! What can go wrong in rewriting.

use std::convert::Infallible;
use std::error::Error;
use std::fmt::{self, Debug, Display};

use crate::program::IrError;
use crate::rule::Rule;

/// Why rewriting stopped. The graph is valid, and holds the rewrites that came before.
#[derive(Debug)]
#[non_exhaustive]
pub enum RewriteError<Id, E = Infallible> {
    /// A rule's method returned this error.
    Backend(E),
    /// The graph is malformed.
    Graph(IrError<Id>),
    /// Rules went on firing past the limit, as when they undo each other.
    #[non_exhaustive]
    NoFixpoint {
        /// The rules that were still firing.
        rules: Vec<&'static Rule>,
        /// How many rewrites were made.
        rewrites: u64,
    },
    /// A rule's replacement cannot be used, and was taken back.
    #[non_exhaustive]
    BadReplacement {
        /// The rule.
        rule: &'static Rule,
        /// The node that it was to replace.
        node: Id,
        /// What is wrong, from the runtime or from the IR.
        cause: Box<dyn Error + Send + Sync>,
    },
    /// This rule builds or takes an operand type, which only lowering has.
    UsesOperands(&'static Rule),
}

impl<Id, E> From<IrError<Id>> for RewriteError<Id, E> {
    fn from(error: IrError<Id>) -> Self {
        Self::Graph(error)
    }
}

impl<Id: Debug, E: Display> Display for RewriteError<Id, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Backend(error) => error.fmt(f),
            Self::Graph(error) => Display::fmt(error, f),
            Self::NoFixpoint { rules, rewrites } => {
                write!(
                    f,
                    "no fixpoint after {rewrites} rewrites; these rules keep firing, so they may undo each other:"
                )?;
                rules.iter().try_for_each(|rule| write!(f, "\n  {rule}"))?;
                f.write_str("\nif they do end, raise the limit with `RuleSet::with_rewrite_limit`")
            }
            Self::BadReplacement { rule, node, cause } => {
                write!(f, "the rule {rule} cannot replace {node:?}: {cause}")
            }
            Self::UsesOperands(rule) => {
                write!(f, "the rule {rule} uses an operand type, so it can lower but not rewrite")
            }
        }
    }
}

impl<Id: Debug, E: Debug + Display> Error for RewriteError<Id, E> {}
