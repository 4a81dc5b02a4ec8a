//! Program order while rewrites insert and remove nodes.
//!
//! A position's upper half is a scheduled place, its *anchor*. In the lower half come a border,
//! then the nodes that were inserted before the anchor, and last the anchor itself.

use std::collections::BTreeMap;

use crate::facts::{Facts, Place, each_domain, flag};

/// The lower half of an anchor's own position.
const LAST: u64 = u32::MAX as u64;

/// Which of the effects a key of `Order::effects` lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum List {
    Effects,
    /// Those that touch every domain, and the borders.
    WideWrites,
    NarrowWrites,
    /// The narrow writes to one domain.
    Domain(usize),
}

#[derive(Debug)]
pub(crate) struct Order {
    scheduled: Place,
    /// Of the places from `scheduled` on.
    positions: Vec<u64>,
    inserted: BTreeMap<u64, Place>,
    /// The effects and borders. Until a rewrite changes those, the facts know them.
    effects: Option<BTreeMap<(List, u64), Place>>,
}

impl Order {
    pub fn new(scheduled: Place) -> Self {
        Self { scheduled, positions: Vec::new(), inserted: BTreeMap::new(), effects: None }
    }

    #[inline]
    pub fn position(&self, place: Place) -> u64 {
        match place.checked_sub(self.scheduled) {
            None => u64::from(place) << 32 | LAST,
            Some(index) => self.positions[index as usize],
        }
    }

    #[inline]
    pub fn anchor(&self, place: Place) -> Place {
        (self.position(place) >> 32) as Place
    }

    pub fn previous(&self, place: Place) -> Place {
        let end = self.position(place);
        let inserted = self.inserted.range(end & !LAST..end).next_back();
        inserted.map_or_else(|| self.anchor(place).saturating_sub(1), |(_, &place)| place)
    }

    /// Puts the new node at `place` right before `next`.
    pub fn insert(&mut self, facts: &Facts, place: Place, next: Place) {
        let gap = |order: &Self| {
            let end = order.position(next);
            let previous = order.inserted.range(end & !LAST..end).next_back();
            (previous.map_or(end & !LAST, |(&position, _)| position), end)
        };
        let (mut start, mut end) = gap(self);
        if end - start < 2 {
            self.spread(facts, end);
            (start, end) = gap(self);
        }
        self.positions.resize((place - self.scheduled) as usize + 1, 0);
        self.set_position(place, start + (end - start) / 2);
    }

    fn set_position(&mut self, place: Place, position: u64) {
        self.positions[(place - self.scheduled) as usize] = position;
        self.inserted.insert(position, place);
    }

    /// Spaces out the nodes in the smallest aligned range around `position` that is sparse enough.
    /// That moves a logarithmic number of nodes for each insertion, on average.
    #[cold]
    fn spread(&mut self, facts: &Facts, position: u64) {
        let range = |bits: u32| position >> bits << bits..=position | ((1 << bits) - 1);
        let is_sparse =
            |&bits: &u32| self.inserted.range(range(bits)).count() < 1 << (3 * bits / 4);
        let range = range((8..32).find(is_sparse).unwrap_or(32));
        let places: Vec<Place> = self.inserted.range(range.clone()).map(|(_, &it)| it).collect();
        let step = (range.end() - range.start()) / (places.len() as u64 + 1);
        for &place in &places {
            self.inserted.remove(&self.position(place));
            self.list_effect(facts, place, false);
        }
        for (number, &place) in (1..).zip(&places) {
            self.set_position(place, range.start() + number * step);
            self.list_effect(facts, place, facts.at(place).is(flag::LIVE));
        }
    }

    /// Takes note that the node at `place` has come, gone or got an effect.
    #[inline]
    pub fn update(&mut self, facts: &Facts, place: Place) {
        if facts.at(place).is(flag::EFFECT) {
            if self.effects.is_none() {
                self.list_effects(facts);
            }
            self.list_effect(facts, place, facts.at(place).is(flag::LIVE));
        }
    }

    fn list_effects(&mut self, facts: &Facts) {
        let marks = facts.outline.marks.iter();
        let borders = marks.filter(|(_, mark)| mark.is_border());
        let borders =
            borders.map(|&(at, _)| ((flag::WRITES, None), (at as u64) << 32, at as Place));
        let nodes = (0..self.scheduled).filter(|&place| facts.at(place).is(flag::LIVE));
        let nodes = nodes.map(|place| (effect(facts, place), self.position(place), place));
        let entries = nodes.chain(borders).flat_map(|(effect, position, place)| {
            lists(effect).map(move |list| ((list, position), place))
        });
        self.effects = Some(entries.collect());
    }

    fn list_effect(&mut self, facts: &Facts, place: Place, is_listed: bool) {
        let position = self.position(place);
        let Some(effects) = &mut self.effects else { return };
        for list in lists(effect(facts, place)) {
            match is_listed {
                true => effects.insert((list, position), place),
                false => effects.remove(&(list, position)),
            };
        }
    }

    /// What [`Facts::obstacle`] says, of the graph as it is now.
    #[inline]
    pub fn obstacle(&self, facts: &Facts, place: Place, flags: u32, until: Place) -> Option<Place> {
        let Some(effects) = &self.effects else {
            return facts.obstacle(place, flags, self.anchor(until));
        };
        let last_in = |list| {
            let between = (list, self.position(place) + 1)..(list, self.position(until));
            effects.range(between).next_back().map(|(_, &obstacle)| obstacle)
        };
        if flags & flag::WRITES != 0 {
            return last_in(List::Effects);
        }
        last_in(List::WideWrites).or_else(|| match facts.domains(place) {
            Some(mask) => each_domain(mask).map(List::Domain).find_map(last_in),
            None => last_in(List::NarrowWrites),
        })
    }
}

fn effect(facts: &Facts, place: Place) -> (u32, Option<u64>) {
    (facts.at(place).flags, facts.domains(place))
}

/// The lists that hold a node with these flags and domains.
fn lists((flags, domains): (u32, Option<u64>)) -> impl Iterator<Item = List> {
    let writes = if domains.is_some() { List::NarrowWrites } else { List::WideWrites };
    let lists = [(flag::EFFECT, List::Effects), (flag::WRITES, writes)].into_iter();
    let narrow = each_domain(domains.unwrap_or(0)).map(|it| (flag::WRITES, List::Domain(it)));
    lists.chain(narrow).filter(move |(wanted, _)| flags & wanted != 0).map(|(_, list)| list)
}
