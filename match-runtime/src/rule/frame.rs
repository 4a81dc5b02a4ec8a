//! Tells generated code where the positions that it knows have gone in an expansion.

use super::declaration::Position;

/// An *address* names a position for the code that tests its fields. Its lowest digit is a position
/// of the rule, and if that is a named pattern, the higher digits are an address in there.
pub(super) const ADDRESS_BASE: usize = 128;

/// The address within the named pattern at `position`, if `address` leads there.
#[doc(hidden)]
#[inline]
pub fn inside(position: usize, address: usize) -> Option<usize> {
    (address % ADDRESS_BASE == position).then_some(address / ADDRESS_BASE)
}

/// The slots of a rule's declared positions, or of those of one use of a named pattern.
#[doc(hidden)]
#[derive(Debug, Default)]
pub struct Frame {
    slots: Vec<u8>,
    /// As bits, the positions that are neither in another alternative nor left out.
    present: u128,
    inner: Vec<(usize, Frame)>,
}

impl Frame {
    /// An absent position has the slot of its name, or of the input that stands in its place.
    #[inline]
    pub fn slot(&self, position: usize) -> usize {
        self.slots[position].into()
    }

    #[inline]
    pub fn has(&self, position: usize) -> bool {
        self.present >> position & 1 != 0
    }

    /// That of the named pattern at `position`, if it is present.
    pub fn inner(&self, position: usize) -> Option<&Self> {
        self.inner.iter().find(|(at, _)| *at == position).map(|(_, frame)| frame)
    }

    pub(super) fn new(positions: usize) -> Self {
        Self { slots: vec![0; positions], ..Self::default() }
    }

    pub(super) fn set(&mut self, position: usize, slot: u8, is_present: bool) {
        self.slots[position] = slot;
        self.present |= u128::from(is_present) << position;
    }

    pub(super) fn adopt(&mut self, position: usize, inner: Self) {
        self.inner.push((position, inner));
    }

    /// Gives each absent name the slot of a position that has it: one with a type, if there is one.
    pub(super) fn fill_absent(&mut self, positions: &[Position]) {
        for (at, position) in positions.iter().enumerate() {
            if self.has(at) || position.name.is_empty() {
                continue;
            }
            let is_alias = |&other: &usize| first(positions, other) == first(positions, at);
            let aliases = (0..positions.len()).filter(is_alias).filter(|&other| self.has(other));
            if let Some(alias) = aliases.min_by_key(|&other| positions[other].kinds.is_empty()) {
                self.slots[at] = self.slots[alias];
            }
        }
    }
}

/// The first position with the name of `position`.
pub(super) fn first(positions: &[Position], position: usize) -> usize {
    positions[position].same_as.map_or(position, usize::from)
}
