//! Settles a match that covers a node with several uses: judges its footprint, bans what it may
//! not cover, and searches its operands again.

use rustc_hash::FxHashMap;

use super::plan::Choice;
use super::request::Request;
use super::search::{ANY, Search};
use super::strategy::Strategy;
use crate::facts::{Facts, HOLE, Place};
use crate::matcher::Variant;
use crate::rule::{Edge, Goal, Rule, Source};
use crate::safety::{Covering, Fate, Footprint, Hazard, Plainness, Policy, Standing};

/// How often a match is searched again for newly banned nodes, before all doubtful ones are banned.
pub(super) const MAX_BAN_ROUNDS: usize = 16;

#[derive(Debug, Default)]
pub(super) struct Bans {
    /// Each node that a rule, by its index, may not cover within the variant being tried.
    pub banned: FxHashMap<(Place, usize), Hazard>,
    pub rounds: usize,
    pub footprint: Footprint,
    /// For each operand whose consumer has not been traced: its node, and the rule that covers that.
    operands: Vec<Option<(Place, &'static Rule)>>,
}

impl<P: Policy, const FULL: bool> Search<'_, P, FULL> {
    /// Judges the whole match above `bottom` in the plan, or replaces it with a safe one.
    #[inline(never)]
    pub(super) fn judge_sharing(
        &mut self,
        mut covered: Option<u32>,
        (variant, swaps): (&Variant, u64),
        bottom: usize,
        request: Request,
    ) -> Option<u32> {
        let plainness = self.plainness;
        while covered.is_some()
            && (self.ban_unsafe(bottom)
                || (self.scratch.placer.is_open && self.ban_misplaced(bottom)))
        {
            self.scratch.bans.rounds += 1;
            (self.plainness, self.plan.top) = (Plainness::NEVER, bottom);
            self.winners_root = None;
            covered = self.push_match::<false, ANY>(variant, swaps, request);
        }
        if std::mem::take(&mut self.scratch.bans.rounds) > 0 {
            super::empty(&mut self.scratch.bans.banned);
            self.winners_root = None;
        }
        (self.is_unsure, self.plainness) = (false, plainness);
        covered
    }

    /// Fills the footprint of the match above `bottom` in the plan.
    #[inline]
    pub(super) fn trace_match(&mut self, bottom: usize) {
        let bans = &mut self.scratch.bans;
        bans.footprint.clear();
        bans.operands.clear();
        self.plan.choices(self.index, bottom).for_each(|it| bans.trace(self.facts, it));
    }

    /// Bans each node that the match may not cover. Returns whether there is any.
    fn ban_unsafe(&mut self, bottom: usize) -> bool {
        self.trace_match(bottom);
        let bans = &mut self.scratch.bans;
        let before = bans.banned.len();
        bans.footprint.judge((self.facts, &self.policy), self.root, |covering, hazard| {
            bans.banned.insert((covering.place, covering.rule.index), hazard);
        });
        bans.banned.len() > before
    }

    /// Overrules what fold safety has said of one node, where the strategy or a ban demands it.
    #[inline]
    pub(super) fn restrict(
        &self,
        admitted: Result<Standing, Hazard>,
        rule: &Rule,
        parent: Standing,
        place: Place,
    ) -> Result<Standing, Hazard> {
        let bans = &self.scratch.bans;
        if self.strategy == Strategy::SingleNode {
            return Err(Hazard::FoldingIsOff);
        }
        if bans.rounds == 0 {
            return admitted;
        }
        bans.banned.get(&(place, rule.index)).map_or(Ok(()), |&hazard| Err(hazard))?;
        let is_doubtful =
            admitted?.fate == Fate::Unsure && !P::can_copy(self.facts.at(place).flags, rule);
        match parent.fate {
            _ if !is_doubtful || bans.rounds < MAX_BAN_ROUNDS => admitted,
            Fate::Absorbed => Err(Hazard::Shared { parent: parent.place }),
            _ => Err(Hazard::BeneathShared { parent: parent.place }),
        }
    }
}

impl Bans {
    /// Adds what `choice` covers beneath its own root, and what it takes. Its operands came before.
    fn trace(&mut self, facts: &Facts, choice @ Choice { rule, swaps, slots }: Choice) {
        if rule.placing.is_some() {
            self.footprint.delivered.extend(choice.delivered(facts));
        }
        let (pattern, Footprint { coverings, taken, .. }) = (&rule.pattern, &mut self.footprint);
        let cover_at = |coverings: &mut Vec<_>, position, (place, rule): (_, &'static Rule)| {
            let is_kept = rule.declaration.exclusive && rule.keeps(position);
            for alias in pattern.aliases(position) {
                let step = &pattern.steps[alias];
                let (parent, edge) = (facts.place(slots[step.parent]), step.edge_in(swaps));
                let runs = alias == position;
                coverings.push(Covering { place, parent, edge, rule, runs, is_kept });
            }
        };
        for &position in pattern
            .covered
            .iter()
            .filter(|&&p| p > 0 && !pattern.steps[p].is_echo && !pattern.steps[p].is_root())
        {
            cover_at(coverings, position, (facts.place(slots[position]), rule));
        }
        let mut own = (!rule.is_conversion()).then(|| (facts.place(slots[0]), rule));
        for need in rule.needs.iter().rev() {
            let (position, start) = match need.source {
                _ if need.goal == Goal::VALUE => {
                    taken.extend(need.source.values(facts, slots).map(|def| facts.place(def)));
                    continue;
                }
                // A conversion's consumer adds the edge.
                Source::One(0) => {
                    own = own.or(self.operands.pop().flatten());
                    continue;
                }
                Source::One(position) => {
                    let operand = self.operands.pop().flatten();
                    operand.into_iter().for_each(|it| cover_at(coverings, position, it));
                    continue;
                }
                Source::Edges { position, start, .. } => (position, start),
            };
            let parent = facts.place(slots[position]);
            for slot in need.source.fields(facts.at(parent).class).rev() {
                let field = facts.field(parent, slot, 0);
                for index in
                    (start..field.len() as u32).rev().filter(|&i| field[i as usize] != HOLE)
                {
                    let (edge, operand) = (Edge { slot, index }, self.operands.pop().flatten());
                    let covering = |(place, rule)| Covering {
                        place,
                        parent,
                        edge,
                        rule,
                        runs: true,
                        is_kept: false,
                    };
                    coverings.extend(operand.map(covering));
                }
            }
        }
        self.operands.push(own);
    }
}
