//! What can go wrong in rewriting.

use std::convert::Infallible;
use std::error::Error;

use crate::facts::IrError;
use crate::rule::Rule;

/// Why rewriting stopped. The graph is valid, and holds the rewrites that came before.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RewriteError<Id, E = Infallible> {
    /// A rule's method returned this error.
    #[error("{0}")]
    Backend(E),
    /// The graph is malformed.
    #[error("{0}")]
    Graph(IrError<Id>),
    /// Rules went on firing past the limit, as when they undo each other.
    #[error(
        "no fixpoint after {rewrites} rewrites; these rules keep firing, so they may undo each other:{}\n\
         if they do end, raise the limit with `RuleSet::with_rewrite_limit`",
        rules.iter().flat_map(|rule| ["\n  ".to_owned(), rule.to_string()]).collect::<String>()
    )]
    #[non_exhaustive]
    NoFixpoint {
        /// The rules that were still firing.
        rules: Vec<&'static Rule>,
        /// How many rewrites were made.
        rewrites: u64,
    },
    /// A rule's replacement cannot be used, and was taken back.
    #[error("the rule {rule} cannot replace {node:?}: {cause}")]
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
    #[error("the rule {0} uses an operand type, so it can lower but not rewrite")]
    UsesOperands(&'static Rule),
}

impl<Id, E> From<IrError<Id>> for RewriteError<Id, E> {
    fn from(error: IrError<Id>) -> Self {
        Self::Graph(error)
    }
}
