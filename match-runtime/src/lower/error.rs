//! What can go wrong in lowering.

use std::convert::Infallible;
use std::error::Error;
use std::fmt::{self, Debug, Display};

use super::explanation::Explanation;
use crate::backend::{Backend, IdOf};
use crate::program::IrError;
use crate::rule::Rule;

pub(crate) type Lowered<B, T> = Result<T, LowerError<IdOf<B>, <B as Backend>::Error>>;

/// Why a graph was not lowered. `Id` is the IR's id type, and `E` the backend's error type.
#[derive(Debug)]
#[non_exhaustive]
pub enum LowerError<Id, E = Infallible> {
    /// A rule's method or the fallback returned this error.
    Backend(E),
    /// No rule covers a node, and the backend has no fallback.
    Uncovered(Box<Explanation<Id>>),
    /// The graph is malformed.
    Graph(IrError<Id>),
    /// `Backend::parameter` gave no value for this parameter, which is needed.
    NoParameterValue(Id),
    /// A rule, or the fallback, returned fewer values than the node's users need.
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
    #[non_exhaustive]
    NoArgument {
        /// The node that was being emitted.
        node: Id,
        /// The rule.
        rule: &'static Rule,
    },
}

impl<Id, E> From<IrError<Id>> for LowerError<Id, E> {
    fn from(error: IrError<Id>) -> Self {
        Self::Graph(error)
    }
}

impl<Id: Debug, E: Display> Display for LowerError<Id, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Backend(error) => error.fmt(f),
            Self::Uncovered(explanation) => Display::fmt(explanation, f),
            Self::Graph(error) => Display::fmt(error, f),
            Self::NoParameterValue(id) => {
                write!(
                    f,
                    "the backend has no value for the parameter {id:?}: return one from `Backend::parameter`"
                )
            }
            Self::TooFewValues { node, rule, returned, needed } => {
                let source =
                    rule.map_or("the fallback".to_owned(), |rule| format!("the rule {rule}"));
                write!(
                    f,
                    "{source} returned {returned} of the {needed} values that the users of {node:?} need"
                )
            }
            Self::NoArgument { node, rule } if rule.signature.takes_patch => {
                write!(
                    f,
                    "the rule {rule} takes a `patch`, so it can rewrite {node:?} but not lower it"
                )
            }
            Self::NoArgument { node, rule } => write!(
                f,
                "the rule {rule} could not be given a node that it matched at {node:?}: `Ir::node` must return structs by reference, and the same node each time"
            ),
        }
    }
}

impl<Id: Debug, E: Debug + Display> Error for LowerError<Id, E> {}
