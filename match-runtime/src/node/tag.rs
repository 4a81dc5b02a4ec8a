//! All that the matcher's automaton needs to know of a node, as one small number.

use super::{Node, NodeClass};

/// A node's class, and whether its condition has a mirror, as a small value.
///
/// An IR may store these beside its ids, to answer [`Ir::tag`](crate::Ir::tag) and
/// [`Ir::tagged_edge`](crate::Ir::tagged_edge) without visiting a node. A tag holds only within
/// one run of a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Tag(u16);

impl Tag {
    /// The tag of whatever is not a node.
    pub const NONE: Self = Self(0);

    /// How many there can be. A table of this length needs no bounds check.
    pub(crate) const COUNT: usize = 1 << u16::BITS;

    /// Shared by all the classes that come after the tags have run out, so it proves nothing.
    pub(crate) const SHARED: Self = Self(u16::MAX);

    /// The tag of a node of `class`, for which [`Node::has_mirror`] gives `has_mirror`.
    #[inline]
    pub fn new(class: &NodeClass, has_mirror: bool) -> Self {
        Self::numbered(class.assign_number(), class.is_mirrored() && !has_mirror)
    }

    /// Numbers no class, so it is only right for classes that a rule set has already seen.
    #[inline]
    pub(crate) fn of<Id>(node: &impl Node<Id>) -> Self {
        let class = node.class();
        Self::numbered(class.number(), class.is_mirrored() && !node.has_mirror())
    }

    #[inline]
    pub(crate) fn index(self) -> usize {
        self.0.into()
    }

    #[inline]
    fn numbered(number: usize, lacks_mirror: bool) -> Self {
        u16::try_from(number << 1 | usize::from(lacks_mirror)).map_or(Self::SHARED, Self)
    }
}
