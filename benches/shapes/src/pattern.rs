//! A pattern, and its orders for a peer that knows nothing of commutativity.

use crate::Op;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Pattern {
    /// With its number among the leaves of the pattern as it is written.
    Leaf(Leaf, usize),
    Node(Op, Vec<Pattern>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Leaf {
    /// Any value, in a register.
    Reg,
    /// Any value, as the operand type of this name.
    Address,
    Source,
    /// Any constant.
    Const,
    /// The constant of this value, by a field pattern.
    Exactly(i64),
    /// A constant that passes the guard of this name, which binds a number.
    Guarded(&'static str),
}

impl Leaf {
    pub fn is_constant(self) -> bool {
        matches!(self, Self::Const | Self::Exactly(_) | Self::Guarded(_))
    }

    pub fn is_operand(self) -> bool {
        matches!(self, Self::Address | Self::Source)
    }
}

impl From<Leaf> for Pattern {
    fn from(leaf: Leaf) -> Self {
        Self::Leaf(leaf, 0)
    }
}

impl Pattern {
    /// A node of type `op`, whatever its inputs are.
    pub fn of(op: Op) -> Self {
        Self::Node(op, vec![Leaf::Reg.into(); op.arity()])
    }

    pub fn op(&self) -> Option<Op> {
        if let Self::Node(op, _) = self { Some(*op) } else { None }
    }

    pub fn inputs(&self) -> &[Self] {
        if let Self::Node(_, inputs) = self { inputs } else { &[] }
    }

    pub fn leaves(&self) -> Vec<Leaf> {
        match self {
            Self::Leaf(leaf, _) => vec![*leaf],
            Self::Node(_, inputs) => inputs.iter().flat_map(Self::leaves).collect(),
        }
    }

    pub(crate) fn map_leaves(&self, map: &mut impl FnMut(Leaf) -> Self) -> Self {
        match self {
            Self::Leaf(leaf, _) => map(*leaf),
            Self::Node(op, inputs) => {
                Self::Node(*op, inputs.iter().map(|input| input.map_leaves(map)).collect())
            }
        }
    }

    /// How many nodes it covers, without those of its operands.
    pub fn size(&self) -> usize {
        match self {
            Self::Leaf(leaf, _) => leaf.is_constant().into(),
            Self::Node(_, inputs) => 1 + inputs.iter().map(Self::size).sum::<usize>(),
        }
    }

    /// The orders of the inputs that may swap, as the library tries them.
    pub fn variants(&self) -> Vec<Self> {
        let Self::Node(op, inputs) = self else { return vec![self.clone()] };
        let mut lists = vec![Vec::new()];
        for variants in inputs.iter().map(Self::variants) {
            let extended = lists.iter().flat_map(|list| {
                variants.iter().map(move |variant| [list, std::slice::from_ref(variant)].concat())
            });
            lists = extended.collect();
        }
        if op.swaps() && !inputs.iter().all(|input| matches!(input, Self::Leaf(Leaf::Reg, _))) {
            lists.extend(lists.clone().into_iter().map(|list| list.into_iter().rev().collect()));
        }
        lists.into_iter().map(|inputs| Self::Node(*op, inputs)).collect()
    }

    /// Whether some node may match both patterns in their written orders, whatever guards say.
    pub fn overlaps(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Node(a, ours), Self::Node(b, theirs)) => {
                a == b && ours.iter().zip(theirs).all(|(a, b)| a.overlaps(b))
            }
            (Self::Leaf(Leaf::Exactly(a), _), Self::Leaf(Leaf::Exactly(b), _)) => a == b,
            (Self::Leaf(..), Self::Leaf(..)) => true,
            (Self::Leaf(leaf, _), _) | (_, Self::Leaf(leaf, _)) => !leaf.is_constant(),
        }
    }

    /// Whether it matches wherever `other` does, in their written orders.
    pub fn subsumes(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Node(a, ours), Self::Node(b, theirs)) => {
                a == b && ours.iter().zip(theirs).all(|(a, b)| a.subsumes(b))
            }
            (Self::Leaf(leaf, _), _) if !leaf.is_constant() => true,
            (Self::Leaf(a, _), Self::Leaf(b, _)) => {
                a == b || (*a == Leaf::Const && b.is_constant())
            }
            _ => false,
        }
    }
}
