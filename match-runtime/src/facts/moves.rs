//! What a match that has found a place of its own leaves for the matches that are chosen after it.

use rustc_hash::FxHashMap;

use super::{Facts, Place, flag};

/// Where a match is emitted: right before a node, or in its place. In a graph that does not change,
/// moments compare in program order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Moment(pub u32);

impl Moment {
    pub fn before(place: Place) -> Self {
        Self(2 * place)
    }

    pub fn of(place: Place) -> Self {
        Self(2 * place + 1)
    }

    pub fn place(self) -> Place {
        self.0 / 2
    }
}

#[derive(Debug, Default)]
pub(crate) struct Moves {
    /// Where the nodes that such matches cover now stand.
    pub stands: FxHashMap<Place, Moment>,
    /// When the nodes that they take must exist.
    pub wanted: FxHashMap<Place, Moment>,
    /// The flags of the effects that stand at each moment.
    pub effects: FxHashMap<Moment, u32>,
    /// Each ordering edge, from its second node to its first.
    pub(super) orderings: Vec<(Place, Place)>,
    sorted: usize,
    /// What hoisting has changed, as it was: `last_write` with `last_effects`, and the deadlines.
    raised: FxHashMap<Place, (Place, Option<Place>)>,
    lowered: FxHashMap<Place, Place>,
}

impl Moves {
    pub fn sort_orderings(&mut self) {
        if std::mem::replace(&mut self.sorted, self.orderings.len()) != self.orderings.len() {
            self.orderings.sort_unstable();
        }
    }

    /// The nodes that an ordering edge puts before `place`, once those are sorted.
    pub fn ordered_before(&self, place: Place) -> impl Iterator<Item = Place> {
        let from = &self.orderings[self.orderings.partition_point(|it| it.0 < place)..];
        from.iter().take_while(move |it| it.0 == place).map(|it| it.1)
    }

    #[inline]
    pub(super) fn clear(&mut self) {
        self.orderings.clear();
        self.sorted = 0;
        if !self.stands.is_empty() {
            *self = Self::default();
        }
    }
}

impl Facts {
    /// Notes that a match at `moment` covers the node at `place`.
    pub fn move_to(&mut self, place: Place, moment: Moment) {
        let stands = self.moves.stands.entry(place).or_insert(moment);
        *stands = moment.max(*stands);
        let effect = self.at(place).flags & flag::EFFECT;
        if effect != 0 {
            *self.moves.effects.entry(moment).or_default() |= effect;
        }
        if moment >= Moment::of(place) {
            return;
        }
        // A node may sink as far as its deadline, and stands there after what comes right before.
        let deadline = moment.0.saturating_sub(1) / 2;
        for first in Vec::from_iter(self.moves.ordered_before(place)) {
            if let Some(known) = self.deadlines.get_mut(&first) {
                self.moves.lowered.entry(first).or_insert(*known);
                *known = deadline.min(*known);
            }
        }
        let start = moment.place();
        for passed in (start..=place).filter(|_| effect != 0) {
            let last_effect = self.last_effects.get_mut(passed as usize);
            let last_write = &mut self.records[passed as usize].last_write;
            self.moves
                .raised
                .entry(passed)
                .or_insert((*last_write, last_effect.as_deref().copied()));
            last_effect.into_iter().for_each(|last| *last = start.max(*last));
            if effect & flag::WRITES != 0 {
                *last_write = start.max(*last_write);
            }
        }
    }

    pub fn want_by(&mut self, place: Place, moment: Moment) {
        let wanted = self.moves.wanted.entry(place).or_insert(moment);
        *wanted = moment.min(*wanted);
    }

    /// Takes a node out of the sweep, whoever uses it.
    pub fn deliver(&mut self, place: Place) {
        let flags = &mut self.at_mut(place).flags;
        *flags = *flags & !flag::LIVE | flag::DELIVERED | flag::CONFINED;
    }

    pub(super) fn undo_moves(&mut self) {
        for (place, _) in std::mem::take(&mut self.moves.stands) {
            let record = self.at_mut(place);
            if record.is(flag::DELIVERED) {
                record.flags ^= flag::DELIVERED | flag::LIVE;
            }
        }
        for (place, (last_write, last_effect)) in self.moves.raised.drain() {
            self.records[place as usize].last_write = last_write;
            last_effect.into_iter().for_each(|last| self.last_effects[place as usize] = last);
        }
        self.deadlines.extend(self.moves.lowered.drain());
        self.moves.wanted.clear();
        self.moves.effects.clear();
    }
}
