//! A structural pattern, and its orders for peers that know nothing of commutativity.

use crate::Op;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Pattern {
    Any,
    Node(Op, Vec<Pattern>),
}

impl Pattern {
    /// A node of type `op`, whatever its inputs are.
    pub fn of(op: Op) -> Self {
        Self::Node(op, vec![Self::Any; op.inputs().len()])
    }

    pub fn op(&self) -> Option<Op> {
        match self {
            Self::Any => None,
            Self::Node(op, _) => Some(*op),
        }
    }

    pub fn inputs(&self) -> &[Self] {
        match self {
            Self::Any => &[],
            Self::Node(_, inputs) => inputs,
        }
    }

    /// How many nodes it covers.
    pub fn size(&self) -> usize {
        usize::from(self.op().is_some()) + self.inputs().iter().map(Self::size).sum::<usize>()
    }

    /// Every distinct order of the inputs that may swap, sorted.
    pub fn variants(&self) -> Vec<Self> {
        let Self::Node(op, inputs) = self else { return vec![Self::Any] };
        let mut lists = vec![Vec::new()];
        for input in inputs {
            let extended = input.variants().into_iter().flat_map(|variant| {
                lists.iter().map(move |list| [list, std::slice::from_ref(&variant)].concat())
            });
            lists = extended.collect();
        }
        if op.swaps() {
            lists.extend(lists.clone().into_iter().map(|list| list.into_iter().rev().collect()));
        }
        lists.sort();
        lists.dedup();
        lists.into_iter().map(|inputs| Self::Node(*op, inputs)).collect()
    }

    /// Whether some node matches both patterns in their written orders.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.op().zip(other.op()).is_none_or(|(a, b)| a == b)
            && self.inputs().iter().zip(other.inputs()).all(|(a, b)| a.overlaps(b))
    }
}
