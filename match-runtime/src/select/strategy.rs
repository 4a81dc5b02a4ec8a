//! The ways to choose a cover.

/// How a cover is chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Strategy {
    /// At each node, from the last to the first, take the preferred rule: higher `priority`, then
    /// more nodes covered, then the backend's own before an inherited one, then source order.
    #[default]
    Greedy,
    /// Take the safe cover with the least total `cost`, in linear time. It is optimal on trees.
    /// Where nodes are shared it is a heuristic, and never dearer than `Greedy`.
    ///
    /// `priority` only settles ties, so a rule that is wrong for some case needs a guard.
    Cheapest,
    /// Like `Greedy`, but fold nothing: every match covers one node.
    SingleNode,
}
