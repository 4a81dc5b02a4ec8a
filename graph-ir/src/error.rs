//! Why a graph refused an edit.

use match_runtime::reflect::ReflectError;

use crate::{BlockId, NodeId, RegionId, Type};

/// Why a graph refused an operation. The graph is as it was.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum GraphError {
    /// The id was removed, or is of another graph.
    #[error("{0} names nothing in this graph: it was removed, or belongs to another graph")]
    UnknownId(NodeId),
    /// The id names a parameter or a further result.
    #[error("{0} is a parameter or a further result, not a node")]
    NotANode(NodeId),
    /// The id names a node without results.
    #[error("{0} has no result, so it cannot be used as a value")]
    NotAValue(NodeId),
    /// The block was removed, or is of another graph.
    #[error("block {0} is not in this graph")]
    UnknownBlock(BlockId),
    /// The region was removed, or is of another graph.
    #[error("{0} is not in this graph")]
    UnknownRegion(RegionId),
    /// The region is the whole graph, has an owner, or holds the place of the node.
    #[error("a node cannot own {0}, which has an owner or encloses the node")]
    RegionTaken(RegionId),
    /// A region to be copied uses a value from outside.
    #[error("{0} uses {1} from outside: values enter a region only as parameters")]
    NotClosed(RegionId, NodeId),
    /// The builder was told to end a region at the top, or to finish inside one.
    #[error("each `begin_region` needs one `end_region`")]
    UnbalancedRegions,
    /// The node has fewer inputs.
    #[error("{0} has no input number {1}")]
    NoSuchInput(NodeId, usize),
    /// The value is an input of a node, or a result of a region.
    #[error("{0} is still used: replace its uses first")]
    StillUsed(NodeId),
    /// The two are in different regions.
    #[error("{0} and {1} are in different regions")]
    DifferentRegions(NodeId, NodeId),
    /// A rewrite gives a value of another type than it replaces.
    #[error("the replacement is an {found}, but the value that it replaces is an {expected}")]
    #[non_exhaustive]
    WrongType {
        /// The type of the old value.
        expected: Type,
        /// The type of the new value.
        found: Type,
    },
    /// A rewrite would leave a block without its terminator, or put one in its middle.
    #[error("a replacement ends in a terminator if it replaces one, and has none otherwise")]
    WrongTerminator,
    /// The builder takes a new node's type from this value.
    #[error("the type of {0} is not known: give its node a field `ty: Type`, or use `push`")]
    UnknownType(NodeId),
    /// An edge field borrows its ids.
    #[error("the edges of `{0}` cannot be changed: keep them in a `Vec`, not a borrowed slice")]
    FixedEdges(&'static str),
    /// A field of regions is not declared as one.
    #[error("field `{field}` of `{class}` holds a `RegionId`: list it in `regions(...)`")]
    #[non_exhaustive]
    UnlistedRegion {
        /// The node's class.
        class: &'static str,
        /// The field.
        field: &'static str,
    },
    /// A data field holds blocks or regions where the graph cannot follow them.
    #[error(
        "field `{field}` of `{class}` is a `{ty}`, whose ids the graph cannot follow: give them a \
         field of their own, such as a `Vec<BlockId>`, or a `Vec<RegionId>` in `regions(...)`"
    )]
    #[non_exhaustive]
    HiddenIds {
        /// The node's class.
        class: &'static str,
        /// The field.
        field: &'static str,
        /// The name of its type.
        ty: &'static str,
    },
    /// The graph has used up its 32-bit ids.
    #[error("a graph holds fewer than 2^32 values and edges, counting removed ones")]
    TooLarge,
    /// A field's type lacks what the operation needs.
    #[error(transparent)]
    Reflect(#[from] ReflectError),
}
