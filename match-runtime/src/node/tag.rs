//! A node's class as one small number.

use super::NodeClass;

/// A node's class, and whether its condition has a mirror, as a small value.
///
/// A tag holds only within one run of a program. Classes after the first 32,766 share one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Tag(u16);

impl Tag {
    /// The tag of whatever is not a node.
    pub const NONE: Self = Self(0);

    /// The tag of a node of `class`, for which [`Node::has_mirror`](super::Node::has_mirror) gives
    /// `has_mirror`.
    #[inline]
    pub fn new(class: &NodeClass, has_mirror: bool) -> Self {
        let lacks_mirror = class.is_mirrored() && !has_mirror;
        let number = class.assign_number() << 1 | usize::from(lacks_mirror);
        Self(u16::try_from(number).unwrap_or(u16::MAX))
    }
}
