//! What a rewrite with a place of its own replaces, besides its last root.

use crate::facts::{Def, Facts, Place, Use, flag};
use crate::safety::Placement;
use crate::select::Choice;

/// Empty for any other rewrite.
#[derive(Debug, Default)]
pub(super) struct Delivery {
    /// The node before which the new ones go.
    pub place: Option<Place>,
    /// The delivered nodes, but for the last root.
    pub others: Vec<Place>,
    /// The nodes that go whatever the method returns.
    pub doomed: Vec<Place>,
    /// Each delivered value, with its place among those that the method returned.
    values: Vec<(Def, usize)>,
}

impl Delivery {
    #[inline]
    pub fn clear(&mut self) {
        if self.place.take().is_some() {
            self.others.clear();
            self.doomed.clear();
            self.values.clear();
        }
    }

    /// Takes note of a match whose method has returned `count` values.
    #[cold]
    pub fn fill(&mut self, facts: &Facts, choice: Choice<'_>, placement: &Placement, count: usize) {
        let Some(placing) = &choice.rule.placing else { return };
        self.place = Some(choice.moment().place());
        self.doomed.clone_from(&placement.doomed);
        self.others.extend(choice.delivered(facts).skip(1));
        self.values.extend(choice.delivered_values(facts, placing, count));
    }

    /// Where the replacement of `old` stands among the values that the method returned.
    #[inline]
    pub fn index_of(&self, facts: &Facts, old: Def) -> Option<usize> {
        match self.place {
            None => Some(facts.source(old).1 as usize),
            Some(_) => self.values.iter().find(|it| it.0 == old).map(|it| it.1),
        }
    }

    /// Appends the uses of the other nodes that outlast the rewrite.
    #[cold]
    pub fn list_uses(&self, facts: &Facts, uses: &mut Vec<(Def, Use)>) {
        let all = self.others.iter().flat_map(|&place| facts.uses_of(place));
        let outside = all.filter(|found| found.user.is_none_or(|it| !self.doomed.contains(&it)));
        uses.extend(outside.map(|found| (facts.used_by(found), found)));
        uses.sort_by_key(|&(def, _)| def);
    }

    /// Takes `uses`, which have been redirected, from the other nodes, and appends those left unused.
    #[cold]
    pub fn release(&self, facts: &mut Facts, uses: &[(Def, Use)], unused: &mut Vec<Place>) {
        for &place in &self.others {
            let lost = uses.iter().filter(|it| facts.place(it.0) == place).count();
            facts.at_mut(place).uses -= lost as u32;
            unused.extend(
                (facts.at(place).uses == 0 && facts.at(place).is(flag::LIVE)).then_some(place),
            );
        }
    }
}
