//! The ways in which running code can fail.

/// A fault that WebAssembly defines. It prints as the specification's tests spell it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub enum TrapKind {
    /// An `unreachable` was reached.
    #[error("unreachable")]
    Unreachable,
    /// An access past the end of linear memory or of a data segment.
    #[error("out of bounds memory access")]
    MemoryBounds,
    /// An access past the end of a table or of an element segment.
    #[error("out of bounds table access")]
    TableBounds,
    /// A division or remainder by zero.
    #[error("integer divide by zero")]
    DivideByZero,
    /// A quotient or a converted float that does not fit.
    #[error("integer overflow")]
    Overflow,
    /// A conversion of NaN to an integer.
    #[error("invalid conversion to integer")]
    InvalidConversion,
    /// An indirect call past the end of its table.
    #[error("undefined element")]
    UndefinedElement,
    /// An indirect call of a null reference.
    #[error("uninitialized element")]
    NullElement,
    /// An indirect call of a function of another type.
    #[error("indirect call type mismatch")]
    SignatureMismatch,
    /// Calls nested too deeply.
    #[error("call stack exhausted")]
    StackExhausted,
}

impl TrapKind {
    const ALL: [Self; 10] = [
        Self::Unreachable,
        Self::MemoryBounds,
        Self::TableBounds,
        Self::DivideByZero,
        Self::Overflow,
        Self::InvalidConversion,
        Self::UndefinedElement,
        Self::NullElement,
        Self::SignatureMismatch,
        Self::StackExhausted,
    ];

    /// The number that machine code reports. Zero means that it returned.
    pub(crate) fn code(self) -> u32 {
        self as u32 + 1
    }

    pub(crate) fn from_code(code: u32) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.code() == code)
    }
}

/// Why a call did not return. The instance stays usable.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Trap {
    /// The code broke one of WebAssembly's rules.
    #[error(transparent)]
    Wasm(#[from] TrapKind),
    /// It called an import that nobody supplied.
    #[error("call of {0}, an import that was not supplied")]
    MissingImport(String),
    /// A host function failed.
    #[error("{0}")]
    Host(String),
}
