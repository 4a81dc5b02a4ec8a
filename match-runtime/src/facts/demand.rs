//! What the matches of later nodes ask of the earlier ones.
//!
//! A node's demand starts as the number of its uses. A match adds to it by taking the value, and a
//! node that is not emitted as it stands releases its inputs. Most matches take exactly the inputs
//! of their root, and so change nothing. Most others take exactly the inputs of what they cover, and
//! so only [absorb](Facts::absorb) those nodes.

use super::{Def, Facts, Place, flag};

impl Facts {
    /// How many results of the node are in demand.
    #[inline]
    pub fn needed_results(&self, place: Place) -> u32 {
        match self.at(place) {
            record if record.is(flag::SEVERAL_RESULTS) && record.tally > 0 => {
                self.results[&place].needed.max(1)
            }
            record => u32::from(record.tally > 0),
        }
    }

    #[inline(always)]
    pub fn take(&mut self, def: Def) {
        let place = self.mark_needed(def);
        let record = self.at_mut(place);
        record.tally = record.tally.wrapping_add(1);
    }

    #[inline(always)]
    fn mark_needed(&mut self, def: Def) -> Place {
        let place = if self.at(def).is(flag::FURTHER) { self.need_further(def) } else { def };
        self.at_mut(place).flags |= flag::NEEDED | flag::KEPT;
        place
    }

    /// Adds a use that no selection does away with. It must precede the backward pass.
    pub(super) fn pin(&mut self, def: Def) {
        let place = self.mark_needed(def);
        self.at_mut(place).uses += 1;
        self.pinned.push(def);
    }

    #[cold]
    fn need_further(&mut self, def: Def) -> Place {
        let (place, result) = self.source(def);
        let results = self.results.entry(place).or_default();
        results.needed = results.needed.max(result + 1);
        place
    }

    /// Does away with one use of a node that is covered, and leaves its own edges in use.
    #[inline(always)]
    pub fn absorb(&mut self, place: Place) {
        let record = self.at_mut(place);
        record.tally = record.tally.wrapping_sub(1);
        record.flags = record.flags & !(flag::PENDING | flag::UNCOVERED) | flag::ABSORBED;
    }

    /// Does away with the uses by the node at `place`.
    #[inline(always)]
    pub fn release(&mut self, place: Place) {
        let record = *self.at(place);
        if record.is(flag::LISTED | flag::USES_FURTHER) {
            return self.release_each(place);
        }
        for input in record.inputs {
            let tally = &mut self.at_mut(input).tally;
            *tally = tally.wrapping_sub(u32::from(input != place));
        }
    }

    #[inline(never)]
    fn release_each(&mut self, place: Place) {
        for index in 0..self.edges(place).len() {
            if let Some(input) = self.used(place, index).map(|def| self.place(def)) {
                self.at_mut(input).tally = self.at(input).tally.wrapping_sub(1);
            }
        }
    }

    /// Forgets what a selection has noted.
    pub fn reset_demand(&mut self) {
        self.undo_moves();
        for record in &mut self.records {
            let is_pending = record.is(flag::EFFECT | flag::OWNS_REGIONS);
            record.flags &= !(flag::NEEDED | flag::KEPT | flag::ABSORBED);
            record.flags |= u32::from(record.is(flag::PARTS)) * flag::KEPT;
            record.flags |= (u32::from(is_pending) * flag::PENDING) | flag::UNCOVERED;
            record.tally = record.uses;
        }
        self.results.values_mut().for_each(|results| results.needed = 0);
        (0..self.pinned.len()).for_each(|index| _ = self.mark_needed(self.pinned[index]));
    }
}
