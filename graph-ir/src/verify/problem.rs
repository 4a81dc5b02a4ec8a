//! What the verifier reports.

use std::fmt;

use crate::{BlockId, NodeId, RegionId, Type};

/// One thing that is wrong with a graph.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Problem {
    /// The node at fault. For a block that is its last node, and for a region its owner, if any.
    pub node: Option<NodeId>,
    /// What is wrong.
    pub kind: ProblemKind,
}

/// What receives a list of values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Receiver {
    /// A block's parameters.
    Block(BlockId),
    /// A region's parameters.
    Region(RegionId),
    /// A region's results.
    Results(RegionId),
    /// The node's own inputs.
    Inputs,
}

/// The kinds of [`Problem`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ProblemKind {
    /// A value was removed while it was used.
    #[error("uses {0}, which is not in the graph")]
    Dangling(NodeId),
    /// A node without results is used as a value.
    #[error("uses {0}, which has no result")]
    NotAValue(NodeId),
    /// The node depends on itself, by way of this input or ordering edge.
    #[error("is on a cycle through {0}")]
    Cycle(NodeId),
    /// Some path reaches the use without passing the definition.
    #[error("uses {0}, whose definition does not dominate the use")]
    NotDominated(NodeId),
    /// An input, or the start of an ordering edge, is later in program order.
    #[error("needs {0}, which comes later: move the node or its block")]
    OutOfOrder(NodeId),
    /// An input or ordering edge comes from another region.
    #[error("needs {0} of another region: values enter a region only as parameters")]
    CrossesRegion(NodeId),
    /// A successor is not laid out in the node's region.
    #[error("goes to {0}, which is not a block of its region")]
    UnknownTarget(BlockId),
    /// Too many or too few values.
    #[error("gives {found} value(s) to {receiver}, not {expected}")]
    WrongArity {
        /// What takes them.
        receiver: Receiver,
        /// How many it takes.
        expected: usize,
        /// How many it gets.
        found: usize,
    },
    /// A value of the wrong type.
    #[error("gives {value}, an {found}, to {receiver} where an {expected} belongs")]
    WrongType {
        /// What takes it.
        receiver: Receiver,
        /// The value.
        value: NodeId,
        /// The type that is taken.
        expected: Type,
        /// The value's type.
        found: Type,
    },
    /// A ready node is not defined for this type, such as `Add` for a float.
    #[error("is not defined for {0}")]
    UnsupportedType(Type),
    /// An `I32` constant holds a value that no `i32` has.
    #[error("holds {0}, which is not a sign-extended i32: `ConstNode::new` makes one")]
    NotSignExtended(i64),
    /// Control would run off the end of a block.
    #[error("block {0} does not end in a terminator")]
    MissingTerminator(BlockId),
    /// Nodes follow a terminator.
    #[error("is a terminator, but not the last node of its block")]
    MisplacedTerminator,
    /// A region has no block.
    #[error("{0} has no block")]
    EmptyRegion(RegionId),
}

/// Every problem that [`Graph::verify`](crate::Graph::verify) found.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the graph is not well formed:{}", indented(.problems))]
pub struct VerifyError {
    pub(super) problems: Vec<Problem>,
}

fn indented(problems: &[Problem]) -> String {
    problems.iter().map(|problem| format!("\n  {problem}")).collect()
}

impl VerifyError {
    /// The problems, in program order. There is at least one.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }
}

impl fmt::Display for Receiver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Block(block) => write!(f, "the parameters of {block}"),
            Self::Region(region) => write!(f, "the parameters of {region}"),
            Self::Results(region) => write!(f, "the results of {region}"),
            Self::Inputs => f.write_str("its inputs"),
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.node {
            Some(node) => write!(f, "{node}: {}", self.kind),
            None => write!(f, "the graph: {}", self.kind),
        }
    }
}
