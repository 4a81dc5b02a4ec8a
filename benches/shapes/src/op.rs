//! The node types that generated patterns name, other than constants.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Op {
    Add,
    Sub,
    Mul,
    And,
    Or,
    Xor,
    Shl,
    ShrS,
    ShrU,
    Rotl,
    Cmp,
    Eqz,
    Select,
    Extend,
    Load,
    Store,
    Branch,
}

impl Op {
    /// How many inputs patterns look into. A branch's list of arguments does not count.
    pub fn arity(self) -> usize {
        match self {
            Self::Eqz | Self::Extend | Self::Load | Self::Branch => 1,
            Self::Select => 3,
            _ => 2,
        }
    }

    /// Whether the inputs match in either order. Every condition has a mirror.
    pub fn swaps(self) -> bool {
        matches!(self, Self::Add | Self::Mul | Self::And | Self::Or | Self::Xor | Self::Cmp)
    }

    pub fn has_result(self) -> bool {
        !matches!(self, Self::Store | Self::Branch)
    }
}
