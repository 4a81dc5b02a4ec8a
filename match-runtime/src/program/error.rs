//! What can be wrong with a graph.

use std::error::Error;
use std::fmt::{self, Debug};

/// Why a graph cannot be matched.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum IrError<Id> {
    /// The schedule lists this id as a node, but the IR has no such node.
    NotANode(Id),
    /// The schedule lists this id twice, or two ids with the same index.
    ScheduledTwice(Id),
    /// An output or an ordering names this id, which the schedule does not list.
    NotScheduled(Id),
    /// A node uses a value that the schedule does not list before it.
    #[non_exhaustive]
    UseBeforeDefinition {
        /// The node.
        user: Id,
        /// The value, which is dangling, defined later, or part of a cycle.
        value: Id,
    },
    /// This id is used as a value, but its node has no such result.
    NoSuchResult(Id),
    /// The first node must come before the second, but is scheduled after it.
    OutOfOrder(Id, Id),
    /// Regions do not begin and end in pairs, or the last has no node after it to own it.
    UnbalancedRegions,
    /// An index or the number of edges does not fit 31 bits.
    TooLarge,
}

impl<Id: Debug> fmt::Display for IrError<Id> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotANode(id) => {
                write!(f, "{id:?} is scheduled as a node, but the graph has no such node")
            }
            Self::ScheduledTwice(id) => {
                write!(f, "{id:?} is scheduled twice, or shares its index with another id")
            }
            Self::NotScheduled(id) => write!(f, "{id:?} is not in the graph's schedule"),
            Self::UseBeforeDefinition { user, value } => {
                write!(f, "{user:?} uses {value:?}, which is not defined before it")
            }
            Self::NoSuchResult(id) => {
                write!(f, "{id:?} is used as a value, but its node has no such result")
            }
            Self::OutOfOrder(first, second) => {
                write!(f, "{first:?} must come before {second:?}, but is scheduled after it")
            }
            Self::UnbalancedRegions => {
                f.write_str("a region of the schedule lacks its beginning, its end or its owner")
            }
            Self::TooLarge => f.write_str("the graph's indices or edges do not fit 31 bits"),
        }
    }
}

impl<Id: Debug> Error for IrError<Id> {}
