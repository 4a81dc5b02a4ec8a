//! The two kinds of word in the automaton's table: jumps, which fill rows, and candidates, which
//! fill leaves.

use crate::rule::Edge;

/// How many nodes one walk of the automaton can read.
pub(super) const REGISTERS: usize = 16;
pub(super) const MAX_TABLE_WORDS: usize = 1 << OFFSET_BITS;
pub(super) const MAX_SLOT: u32 = 7;
pub(super) const MAX_INDEX: u32 = 3;
pub(super) const SWAP_BITS: usize = 8;

const OFFSET_BITS: u32 = 22;
const LEAF: u32 = 1 << 31;
const WINNER: u32 = LEAF | 1 << 30;

/// An entry of a row: a state's offset and the edge that it reads, a leaf's offset, or a winner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Jump(pub u32);

impl Jump {
    /// The table starts with a row of these, so following one gives another.
    pub const UNBUILT: Self = Self(0);
    /// The same row, read as a leaf.
    pub const NO_CANDIDATES: Self = Self(LEAF);

    pub fn to_leaf(offset: usize) -> Self {
        Self(LEAF | offset as u32)
    }

    pub fn to_winner(winner: Candidate) -> Self {
        Self(WINNER | winner.0)
    }

    /// To a state whose edge the walk knows already. The word is then the offset itself.
    pub fn to_row(offset: usize) -> Self {
        Self(offset as u32)
    }

    pub fn to_state(offset: usize, register: usize, edge: Edge) -> Self {
        Self(((register as u32) << 5 | edge.slot << 2 | edge.index) << OFFSET_BITS | offset as u32)
    }

    /// Whether it leads to a leaf or a winner.
    #[inline]
    pub fn is_final(self) -> bool {
        self.0 & LEAF != 0
    }

    #[inline]
    pub fn winner(self) -> Option<Candidate> {
        self.0.checked_sub(WINNER).map(Candidate)
    }

    #[inline]
    pub fn offset(self) -> usize {
        self.0 as usize % MAX_TABLE_WORDS
    }

    #[inline]
    pub fn register(self) -> usize {
        (self.0 >> (OFFSET_BITS + 5)) as usize % REGISTERS
    }

    #[inline]
    pub fn slot(self) -> usize {
        (self.0 >> (OFFSET_BITS + 2) & MAX_SLOT) as usize
    }

    #[inline]
    pub fn index(self) -> usize {
        (self.0 >> OFFSET_BITS & MAX_INDEX) as usize
    }
}

/// A rule that may match. A leaf is a run of these that ends with a zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Candidate(pub(super) u32);

impl Candidate {
    pub(super) fn new(rule: u32, proven: Option<u64>) -> Self {
        Self(rule << (SWAP_BITS + 2) | proven.map_or(0, |swaps| (swaps as u32) << 2 | 2) | 1)
    }

    #[inline]
    pub(super) fn decode(word: u32) -> Option<Self> {
        (word != 0).then_some(Self(word))
    }

    #[inline]
    pub fn rule(self) -> usize {
        (self.0 >> (SWAP_BITS + 2)) as usize
    }

    /// The swaps of the first variant that matches, if the automaton proved it.
    #[inline]
    pub fn proven(self) -> Option<u64> {
        (self.0 & 2 != 0).then_some(self.swaps())
    }

    /// [`Candidate::proven`] for a winner, which always is.
    #[inline]
    pub fn swaps(self) -> u64 {
        u64::from(self.0 >> 2) % (1 << SWAP_BITS)
    }
}
