//! Sorts the nodes beneath a root into kinds that [`admit`](super::admit) cannot tell apart.
//!
//! # Contract
//!
//! Take two nodes with the same sight, each reached from its root through nodes with regular
//! sights. If theirs is regular, they have the same class and effect, and `admit` gives both the
//! same verdict for the same fate of their parents. If it is hidden, no rule can cover either. An
//! irregular sight promises the class alone.

use crate::node::{Effect, NodeClass};
use crate::program::{Facts, Place};
use crate::rule::{Goal, Rule};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Sight(pub u32);

impl Sight {
    pub const HIDDEN: Self = Self(0);
}

const KEPT: usize = 1;
const SEVERAL_USES: usize = 2;
const UNUSUAL: usize = 4;

/// What the sight of a node depends on, of its root.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Viewpoint {
    region: u32,
    /// The most `writes_after` that a read can have and still sink to the root.
    writes_after: u32,
}

impl Viewpoint {
    #[inline]
    pub fn of(root: &Facts) -> Self {
        let own = u32::from(root.effect == Effect::Writes);
        Self { region: root.region, writes_after: root.writes_after + own }
    }
}

/// The sights that matter to one rule set.
#[derive(Debug)]
pub(crate) struct Sights {
    /// By class number, then by the flags above.
    table: Vec<[Sight; 8]>,
    /// By sight.
    is_irregular: Vec<bool>,
}

impl Sights {
    pub fn new(rules: &[Rule]) -> Self {
        let mut folded: Vec<Option<(&NodeClass, bool)>> = vec![None];
        for rule in rules {
            let inner = &rule.pattern.steps[usize::from(rule.goal == Goal::VALUE)..];
            for &class in inner.iter().flat_map(|step| &step.classes) {
                folded.resize(folded.len().max(class.number() + 1), None);
                folded[class.number()].get_or_insert((class, false)).1 |=
                    rule.declaration.duplicate;
            }
        }
        let mut sights = Self { table: Vec::new(), is_irregular: vec![false] };
        for entry in folded {
            let row = entry.map(|(class, is_duplicated)| sights.row(class, is_duplicated));
            sights.table.push(row.unwrap_or([Sight::HIDDEN; 8]));
        }
        sights
    }

    fn row(&mut self, class: &NodeClass, is_duplicated: bool) -> [Sight; 8] {
        let irregular = self.fresh(true);
        let can_copy = class.effect() == Effect::Pure && (class.is_shareable() || is_duplicated);
        let kept = if can_copy { self.fresh(false) } else { Sight::HIDDEN };
        let (sole, several) = match class.effect() {
            // With nothing beneath it, its fate changes nothing.
            Effect::Pure if class.is_shareable() && class.edges().is_empty() => (kept, kept),
            Effect::Writes => (irregular, irregular),
            _ => (self.fresh(false), irregular),
        };
        std::array::from_fn(|flags| match flags {
            _ if flags & KEPT != 0 && !can_copy => Sight::HIDDEN,
            _ if flags & UNUSUAL != 0 => irregular,
            _ if flags & KEPT != 0 => kept,
            SEVERAL_USES => several,
            _ => sole,
        })
    }

    fn fresh(&mut self, is_irregular: bool) -> Sight {
        self.is_irregular.push(is_irregular);
        Sight(self.is_irregular.len() as u32 - 1)
    }

    pub fn count(&self) -> usize {
        self.is_irregular.len()
    }

    pub fn is_irregular(&self, sight: Sight) -> bool {
        self.is_irregular[sight.0 as usize]
    }

    /// The sight of the node at `place`. It has no branch that depends on the node's uses.
    #[inline]
    pub fn of(&self, facts: &Facts, place: Place, from: Viewpoint) -> Sight {
        let flags = (usize::from(facts.is_kept(place)) * KEPT)
            | (usize::from(facts.uses > 1) * SEVERAL_USES)
            | (usize::from(facts.is_unusual) * UNUSUAL);
        let is_held_back = (facts.region != from.region)
            | ((facts.effect == Effect::Reads) & (facts.writes_after > from.writes_after));
        // Number 0 is no class of any pattern.
        let class = if is_held_back { 0 } else { facts.class as usize };
        self.table[if class < self.table.len() { class } else { 0 }][flags]
    }
}
