//! The quick test that lets most folds skip [`admit`](super::admit).

use crate::facts::{Def, Place, Record, flag};

/// Says whether a node is *plainly* safe to cover, given that all nodes above it are: it is pure or
/// a read, it can sink to the root, and it has one use or is a shareable leaf.
///
/// `admit` then accepts it, and whatever lies beneath stands as it would beneath the root.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Plainness {
    /// No node with one of these flags is plain.
    doubts: u32,
}

impl Plainness {
    pub const NEVER: Self = Self { doubts: u32::MAX };

    /// Reads are in doubt if a write could be covered beneath one, or if the graph changes.
    #[inline]
    pub fn new(doubts_reads: bool) -> Self {
        let doubts =
            flag::WRITES | flag::CONFINED | flag::OVERWRITTEN | flag::FURTHER | flag::USES_FURTHER;
        Self { doubts: doubts | (u32::from(doubts_reads) * flag::READS) }
    }

    #[inline(always)]
    pub fn holds(self, records: &[Record], def: Def, root: Place) -> bool {
        let record = &records[def as usize];
        let is_sole = record.uses == 1 && !record.is(flag::KEPT);
        let can_fold = match record.is(flag::READS) {
            true => is_sole && def >= records[root as usize].last_write,
            false => record.is(flag::SHAREABLE_LEAF) || is_sole,
        };
        can_fold && !record.is(self.doubts)
    }
}
