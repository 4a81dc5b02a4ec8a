//! What can be wrong with a graph.

/// Why a graph cannot be matched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum IrError<Id> {
    /// The schedule lists this id as a node, but the IR has no such node.
    #[error("{0:?} is scheduled as a node, but the graph has no such node")]
    NotANode(Id),
    /// The schedule lists this id twice, or two ids with the same index.
    #[error("{0:?} is scheduled twice, or shares its index with another id")]
    ScheduledTwice(Id),
    /// An output or an ordering names this id, which the schedule does not list.
    #[error("{0:?} is not in the graph's schedule")]
    NotScheduled(Id),
    /// A node uses a value that the schedule does not list before it.
    #[error(
        "{user:?} uses {value:?}, which is not defined before it; if that is meant, declare the node a `phi` or the edge `late`"
    )]
    #[non_exhaustive]
    UseBeforeDefinition {
        /// The node.
        user: Id,
        /// The value, which is dangling, defined later, or part of a cycle.
        value: Id,
    },
    /// [`Ir::predecessor`](crate::Ir::predecessor) names no block of the schedule for an incoming
    /// value of a phi, or the phi is in no block.
    #[error(
        "the phi {phi:?} has no predecessor for its incoming value {index}: `Ir::predecessor` must give the number of a block, and `Schedule::block` must begin both blocks"
    )]
    #[non_exhaustive]
    NoPredecessor {
        /// The phi.
        phi: Id,
        /// Which of its incoming values.
        index: usize,
    },
    /// An incoming value of a phi is defined after the block that it comes from.
    #[error(
        "the phi {phi:?} gets {value:?} from block {block}, but that value is defined after the block"
    )]
    #[non_exhaustive]
    NotAvailable {
        /// The phi.
        phi: Id,
        /// The incoming value.
        value: Id,
        /// The number of the predecessor.
        block: usize,
    },
    /// A phi gets two different values from one block.
    #[error(
        "the phi {phi:?} gets two different values from block {block}: put a block on one of the edges"
    )]
    #[non_exhaustive]
    TwoIncomingValues {
        /// The phi.
        phi: Id,
        /// The number of the predecessor.
        block: usize,
    },
    /// This id is used as a value, but its node has no such result.
    #[error("{0:?} is used as a value, but its node has no such result")]
    NoSuchResult(Id),
    /// The first node must come before the second, but is scheduled after it.
    #[error("{0:?} must come before {1:?}, but is scheduled after it")]
    OutOfOrder(Id, Id),
    /// Regions do not begin and end in pairs, or the last has no node after it to own it.
    #[error("a region of the schedule lacks its beginning, its end or its owner")]
    UnbalancedRegions,
    /// An index or the number of edges does not fit 31 bits.
    #[error("the graph's indices or edges do not fit 31 bits")]
    TooLarge,
}
