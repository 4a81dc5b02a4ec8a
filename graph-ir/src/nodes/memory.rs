//! Loads and stores.

use match_runtime::{matchable_node, reflect::Data};

use crate::{NodeId, Type};

/// The size of an access to memory, or of the part of an integer that is extended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Data)]
pub enum Width {
    /// One byte.
    W8,
    /// Two bytes.
    W16,
    /// Four bytes.
    W32,
    /// Eight bytes.
    W64,
}

impl Width {
    /// The whole width of a type. [`Type::Opaque`] counts as a 64-bit handle.
    #[must_use]
    pub const fn of(ty: Type) -> Self {
        match ty {
            Type::I32 | Type::F32 => Self::W32,
            Type::I64 | Type::F64 | Type::Opaque => Self::W64,
        }
    }

    /// The size in bytes.
    #[must_use]
    pub const fn bytes(self) -> u32 {
        1 << self as u32
    }

    /// The size in bits.
    #[must_use]
    pub const fn bits(self) -> u32 {
        8 * self.bytes()
    }
}

/// Reads memory at `address + offset`, a sum that does not wrap. Traps out of bounds.
#[matchable_node(inputs(address), reads)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LoadNode {
    /// The type of the result.
    pub ty: Type,
    /// How much is read.
    pub width: Width,
    /// Whether a read narrower than `ty` fills with the sign, and not with zeros.
    pub signed: bool,
    /// Added to the address.
    pub offset: u32,
    /// An unsigned integer.
    pub address: NodeId,
}

/// Writes memory at `address + offset`, a sum that does not wrap. Traps out of bounds.
#[matchable_node(inputs(address, value), writes, results = 0)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StoreNode {
    /// The type of `value`.
    pub ty: Type,
    /// How much of the low end of `value` is written.
    pub width: Width,
    /// Added to the address.
    pub offset: u32,
    /// An unsigned integer.
    pub address: NodeId,
    /// What is written.
    pub value: NodeId,
}
