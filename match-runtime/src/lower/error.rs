//! What can go wrong in lowering.

use std::convert::Infallible;

use crate::backend::{Backend, IdOf};
use crate::explain::Explanation;
use crate::facts::IrError;
use crate::rule::Rule;

pub(crate) type Lowered<B, T> = Result<T, LowerError<IdOf<B>, <B as Backend>::Error>>;

/// Why a graph was not lowered. `Id` is the IR's id type, and `E` the backend's error type.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LowerError<Id, E = Infallible> {
    /// A rule's method or the fallback returned this error.
    #[error("{0}")]
    Backend(E),
    /// No rule covers a node, and the backend has no fallback.
    #[error("{0}")]
    Uncovered(Box<Explanation<Id>>),
    /// The graph is malformed.
    #[error("{0}")]
    Graph(IrError<Id>),
    /// `Backend::parameter` gave no value for this parameter, which is needed.
    #[error(
        "the backend has no value for the parameter {0:?}: return one from `Backend::parameter`"
    )]
    NoParameterValue(Id),
    /// A phi or a late edge needs a method of the backend, which it lacks or which gave no value.
    #[error("{node:?} needs `Backend::{method}`, which the backend does not provide")]
    #[non_exhaustive]
    MissingMethod {
        /// The phi, or the node with the late edge.
        node: Id,
        /// The method's name.
        method: &'static str,
    },
    /// A rule, or the fallback, returned fewer values than the node's users need.
    #[error(
        "{} returned {returned} of the {needed} values that the users of {node:?} need",
        rule.map_or("the fallback".to_owned(), |rule| format!("the rule {rule}"))
    )]
    #[non_exhaustive]
    TooFewValues {
        /// The node.
        node: Id,
        /// The rule, or `None` for the fallback.
        rule: Option<&'static Rule>,
        /// How many values it returned.
        returned: usize,
        /// How many are needed.
        needed: usize,
    },
    /// A rule could not be given one of its parameters.
    #[error("the rule {rule} cannot lower {node:?}: {}", why_no_argument(rule))]
    #[non_exhaustive]
    NoArgument {
        /// The node that was being emitted.
        node: Id,
        /// The rule.
        rule: &'static Rule,
    },
}

fn why_no_argument(rule: &Rule) -> &'static str {
    if rule.signature.takes_patch {
        return "it takes a `patch`, so it can only rewrite";
    }
    "it could not be given a node that it matched; `Ir::node` must return structs by reference, and the same node each time"
}

impl<Id, E> From<IrError<Id>> for LowerError<Id, E> {
    fn from(error: IrError<Id>) -> Self {
        Self::Graph(error)
    }
}
