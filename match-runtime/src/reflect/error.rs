//! Why a node could not be read, copied or built.

use super::Mismatch;
use crate::NodeClass;

/// What an operation needs of a field's type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Need {
    /// Conversion to and from a literal.
    Data,
    /// Copying.
    Clone,
    /// Comparison.
    PartialEq,
    /// Hashing.
    Hash,
    /// Use from any thread.
    SendSync,
    /// Being one item of the type that was asked for, or a plain list of them.
    Items,
}

/// Why a node could not be read, copied or built.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ReflectError {
    /// A field's type lacks what the operation needs.
    #[error("field `{field}` of `{}` has the type `{ty}`, which {}", .class.name(), .need.complaint())]
    #[non_exhaustive]
    Unsupported {
        /// The node's class.
        class: &'static NodeClass,
        /// The field's name.
        field: &'static str,
        /// The name of the field's type.
        ty: &'static str,
        /// What is lacking.
        need: Need,
    },
    /// A value does not fit its field.
    #[error("{mismatch} for field `{field}` of `{}`", .class.name())]
    #[non_exhaustive]
    WrongValue {
        /// The node's class.
        class: &'static NodeClass,
        /// The field's name.
        field: &'static str,
        /// What would fit.
        mismatch: Mismatch,
    },
    /// A field of a new node was given no value.
    #[error("field `{field}` of `{}` is missing", .class.name())]
    #[non_exhaustive]
    Missing {
        /// The node's class.
        class: &'static NodeClass,
        /// The field's name.
        field: &'static str,
    },
    /// The class has no field with this number.
    #[error("`{}` has no field number {index}", .class.name())]
    #[non_exhaustive]
    NoSuchField {
        /// The node's class.
        class: &'static NodeClass,
        /// The number.
        index: usize,
    },
}

impl Need {
    fn complaint(self) -> &'static str {
        match self {
            Self::Data => "has no text form: derive `match_runtime::reflect::Data` for it",
            Self::Clone => "cannot be copied: derive `Clone` for it",
            Self::PartialEq => "cannot be compared: derive `PartialEq` for it",
            Self::Hash => "cannot be hashed: derive `Eq` and `Hash` for it",
            Self::SendSync => "cannot be shared between threads: use a `Send + Sync` type",
            Self::Items => "is not one of the graph's ids, or an `Option`, array or `Vec` of them",
        }
    }
}
