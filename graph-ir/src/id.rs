//! The integer ids of values, blocks and regions.

use std::fmt;

macro_rules! id {
    ($(#[$doc:meta])* $name:ident, $prefix:literal) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(u32);

        impl $name {
            /// Names nothing in any graph.
            pub(crate) const INVALID: Self = Self(u32::MAX);

            /// The id's number. Numbers are dense, so they can index a side table.
            #[cfg(not(test))]
            #[inline]
            #[must_use]
            pub const fn index(self) -> usize {
                self.0 as usize
            }

            /// The same, counted: all that is known of an id is looked up by its number.
            #[cfg(test)]
            pub fn index(self) -> usize {
                crate::scale::count_step();
                self.0 as usize
            }

            /// The id with this number, which need not name anything.
            #[inline]
            #[must_use]
            pub fn from_index(index: usize) -> Self {
                u32::try_from(index).map_or(Self::INVALID, Self)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}{}", $prefix, self.0)
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(self, f)
            }
        }
    };
}

id! {
    /// Names a node and its first result, a further result, or a block parameter.
    ///
    /// An id belongs to one graph, which never gives it out again, so a stale id names nothing.
    NodeId, "%"
}

id! {
    /// Names a basic block. A node's fields of this type are its successors.
    BlockId, "^"
}

id! {
    /// Names a region: the whole graph, or a subgraph that a node owns.
    RegionId, "region "
}

impl NodeId {
    /// The id of this node's result number `index`, if it has that many; 0 gives the node itself.
    ///
    /// This is for a node that a rewrite has only staged. Otherwise ask
    /// [`Graph::results_of`](crate::Graph::results_of), which knows how many there are.
    #[must_use]
    pub fn result(self, index: usize) -> Self {
        Self::from_index(self.index().saturating_add(index))
    }
}

impl match_runtime::GraphId for NodeId {}
