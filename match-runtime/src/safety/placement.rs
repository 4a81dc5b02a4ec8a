//! Finds the place of a match that delivers several nodes, or is emitted at one of its own.
//!
//! # Contract
//!
//! The place lies in the block and region of every delivered node and covered effect, and
//!
//! - after each value that the match takes, and before each other user of a value that it delivers;
//! - where no covered effect has passed an effect that conflicts with it, in either direction, and
//!   no covered node has passed the other end of an ordering edge;
//! - at the last root, if that is a terminator, and at the node that `at` names, if there is one.
//!
//! It is the latest such place. Covered nodes that must keep their order do so: the later lies above
//! the earlier, or both are roots and stand in that order in the pattern.

use super::{Footprint, Policy};
use crate::facts::{Def, Facts, Moment, Place, flag};
use crate::ir::Mark;
use crate::rule::{Placing, Rule};
use crate::select::Choice;

/// How far a delivered node or a covered effect may lie before the last root, in places.
pub(crate) const MAX_SPAN: Place = 1024;

/// Why a match has no place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Misplacement {
    /// The border of a block or region lies between this node and the last root.
    Border(Place),
    TooFar(Place),
    /// The match takes this node, which it delivers.
    Cycle(Place),
    /// It covers this delivered node a second time.
    Twice(Place),
    /// This value is used, and the method does not return it.
    Unreturned(Def),
    /// A rewrite would replace this node, which is overwritten in place.
    Overwritten(Place),
    /// The first must come before the second, and the pattern does not show that.
    Unordered(Place, Place),
    /// The earliest place lies after the latest.
    Between(Limit, Limit),
}

/// A node that limits where a match can stand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Limit {
    Taken(Place),
    User(Place),
    /// It conflicts with a covered effect.
    Effect(Place),
    Ordered(Place),
    Terminator(Place),
    At(Place),
    /// The first node that the match must stay near, or the last root.
    Own(Place),
}

/// A covered node, with the operand rule that covers it, if one does.
pub(crate) type Member = (Place, Option<&'static Rule>);

/// A misplacement, with the node to blame.
type Judged<T> = Result<T, (Member, Misplacement)>;

/// The judge's buffers.
#[derive(Debug, Default)]
pub(crate) struct Placement {
    /// Those of the rule's own pattern first.
    pub members: Vec<Member>,
    /// The covered nodes that go with the match and use a delivered node, and the delivered ones.
    pub doomed: Vec<Place>,
    /// Those that are not doomed although they are absorbed: a rewrite takes them or their users.
    kept: Vec<Place>,
    /// The effects that the match does not cover, with their flags, from the last to the first.
    obstacles: Vec<(Moment, u32)>,
}

struct Judge<'a, P> {
    facts: &'a Facts,
    policy: &'a P,
    footprint: &'a Footprint,
    choice: Choice<'a>,
    placing: &'a Placing,
    root: Place,
    earliest: (u64, Limit),
    latest: (Moment, Limit),
}

impl Placement {
    /// `footprint` is that of `choice` with its operands, and has been judged safe.
    pub fn find<P: Policy>(
        &mut self,
        (facts, policy): (&Facts, &P),
        footprint: &Footprint,
        (choice, placing): (Choice<'_>, &Placing),
    ) -> Judged<Moment> {
        let root = choice.slots[0];
        let (earliest, latest) = ((0, Limit::Own(root)), (Moment::of(root), Limit::Own(root)));
        let mut judge = Judge { facts, policy, footprint, choice, placing, root, earliest, latest };
        let own = |misplacement| ((root, None), misplacement);
        self.list_members(facts, footprint, choice);
        let first = judge.span(&self.members)?;
        self.list_doomed(&judge);
        judge.deliver(&self.doomed).map_err(own)?;
        judge.take().map_err(own)?;
        judge.pin().map_err(own)?;
        judge.list_obstacles(first, self).map_err(own)?;
        for &member in &self.members {
            judge.order(member.0, self).map_err(|misplacement| (member, misplacement))?;
        }
        let Judge { latest: (latest, _), .. } = judge;
        let is_own = latest == Moment::of(root) || placing.at.is_some();
        Ok(if is_own { latest } else { Moment::before(latest.place()) })
    }

    pub fn list_members(&mut self, facts: &Facts, footprint: &Footprint, choice: Choice<'_>) {
        let own =
            choice.rule.pattern.covered.iter().map(|&at| (facts.place(choice.slots[at]), None));
        let others = footprint.coverings.iter().filter(|it| it.rule.index != choice.rule.index);
        self.members.clear();
        self.members.extend(own.chain(others.map(|it| (it.place, Some(it.rule)))));
    }

    fn is_member(&self, place: Place) -> bool {
        self.members.iter().any(|member| member.0 == place)
    }

    /// The coverings are in order from the root down.
    fn list_doomed<P: Policy>(&mut self, Judge { footprint, policy, .. }: &Judge<'_, P>) {
        self.kept.clear();
        for edge in footprint.coverings.iter().filter(|it| !footprint.delivered.contains(&it.place))
        {
            if footprint.taken.contains(&edge.place) || self.kept.contains(&edge.parent) {
                self.kept.push(edge.place);
            }
        }
        self.doomed.clone_from(&footprint.delivered);
        for edge in footprint.coverings.iter().rev() {
            let goes = footprint.absorbs(*policy, edge.parent) && !self.kept.contains(&edge.parent);
            if goes && self.doomed.contains(&edge.place) && !self.doomed.contains(&edge.parent) {
                self.doomed.push(edge.parent);
            }
        }
    }
}

impl<P: Policy> Judge<'_, P> {
    fn time(&self, moment: Moment) -> u64 {
        2 * self.policy.position(moment.place()) + u64::from(moment.0 % 2)
    }

    fn node(&self, slot: u8) -> Place {
        self.facts.place(self.choice.slots[usize::from(slot)])
    }

    fn not_before(&mut self, time: u64, limit: Limit) -> Result<(), Misplacement> {
        if time > self.earliest.0 {
            self.earliest = (time, limit);
        }
        self.check()
    }

    fn after(&mut self, moment: Moment, limit: Limit) -> Result<(), Misplacement> {
        self.not_before(self.time(moment) + 1, limit)
    }

    /// Of two matches at one moment, the one that is chosen later is emitted first.
    fn by(&mut self, moment: Moment, limit: Limit) -> Result<(), Misplacement> {
        if self.time(moment) < self.time(self.latest.0) {
            self.latest = (moment, limit);
        }
        self.check()
    }

    fn before(&mut self, moment: Moment, limit: Limit) -> Result<(), Misplacement> {
        self.by(Moment::before(moment.place()), limit)
    }

    fn check(&self) -> Result<(), Misplacement> {
        let fits = self.earliest.0 <= self.time(self.latest.0);
        fits.then_some(()).ok_or(Misplacement::Between(self.earliest.1, self.latest.1))
    }

    /// Gives the first of the nodes that must share the root's block.
    fn span(&mut self, members: &[Member]) -> Judged<Place> {
        let (delivered, at) = (&self.footprint.delivered, self.placing.at.map(|it| self.node(it)));
        let (end, marks) = (self.policy.anchor(self.root), &self.facts.outline.marks);
        let marks = marks[..marks.partition_point(|mark| mark.0 <= end as usize)].iter().rev();
        let mut borders =
            marks.take(MAX_SPAN as usize).filter(|it| !matches!(it.1, Mark::Parameters(_)));
        let (border, mut first) = (borders.next().map_or(0, |mark| mark.0), self.root);
        for &member @ (place, operand) in members {
            let start = self.policy.anchor(place);
            let is_near = delivered.contains(&place) || self.facts.at(place).is(flag::EFFECT);
            let misplacement = match () {
                () if !is_near && Some(place) != at => continue,
                () if operand.is_some() && delivered.contains(&place) => Misplacement::Twice(place),
                () if (start as usize) < border => Misplacement::Border(place),
                () if end - start > MAX_SPAN => Misplacement::TooFar(place),
                () => {
                    first = std::cmp::min_by_key(first, place, |&it| self.policy.position(it));
                    continue;
                }
            };
            return Err((member, misplacement));
        }
        self.earliest = (self.time(Moment::before(first)), Limit::Own(first));
        Ok(first)
    }

    fn deliver(&mut self, doomed: &[Place]) -> Result<(), Misplacement> {
        let (facts, pattern) = (self.facts, &self.choice.rule.pattern);
        for &slot in &self.placing.delivered {
            let place = self.node(slot);
            let covers_it =
                |&&at: &&usize| !pattern.steps[at].is_echo && self.node(at as u8) == place;
            if pattern.covered.iter().filter(covers_it).count() > 1 {
                return Err(Misplacement::Twice(place));
            }
            let is_one_of_several = self.placing.delivered.len() > 1;
            if !P::IS_LOWERING && is_one_of_several && facts.at(place).is(flag::OVERWRITTEN) {
                return Err(Misplacement::Overwritten(place));
            }
            // A later match may have taken a value from beneath a doomed node that it copied.
            let is_taken = P::IS_LOWERING && facts.at(place).is(flag::NEEDED);
            let taken = if is_taken { facts.needed_results(place) } else { 0 };
            for found in facts.uses_of(place) {
                let (value, is_outside) =
                    (facts.used_by(found), found.user.is_none_or(|user| !doomed.contains(&user)));
                let result = facts.source(value).1;
                let is_returned = self.placing.index_of(slot, result, self.choice.rule.results);
                // The matches of the last root's users have been chosen.
                let is_needed = match P::IS_LOWERING && slot == 0 {
                    true => result < facts.needed_results(place),
                    false => is_outside || result < taken,
                };
                if is_needed && is_returned.is_none() {
                    return Err(Misplacement::Unreturned(value));
                }
                let is_later =
                    |&user: &Place| self.policy.position(user) > self.policy.position(place);
                if let Some(user) = found.user.filter(|user| is_outside && is_later(user)) {
                    self.before(Moment::of(user), Limit::User(user))?;
                }
            }
            if let Some(&moment) = facts.moves.wanted.get(&place) {
                self.by(moment, Limit::User(moment.place()))?;
            }
        }
        Ok(())
    }

    fn take(&mut self) -> Result<(), Misplacement> {
        for &place in &self.footprint.taken {
            if self.footprint.delivered.contains(&place) {
                return Err(Misplacement::Cycle(place));
            }
            let is_delivered = self.facts.at(place).is(flag::DELIVERED);
            let moved = self.facts.moves.stands.get(&place).filter(|_| is_delivered);
            self.after(moved.copied().unwrap_or(Moment::of(place)), Limit::Taken(place))?;
        }
        Ok(())
    }

    fn pin(&mut self) -> Result<(), Misplacement> {
        let class = self.facts.at(self.root).class as usize;
        let mut classes = self.choice.rule.pattern.steps[0].classes.iter();
        if classes.any(|it| it.number() == class && it.is_terminator()) {
            self.not_before(self.time(Moment::of(self.root)), Limit::Terminator(self.root))?;
        }
        let Some(at) = self.placing.at.map(|slot| self.node(slot)) else { return Ok(()) };
        self.by(Moment::of(at), Limit::At(at))?;
        self.not_before(self.time(Moment::of(at)), Limit::At(at))
    }

    fn list_obstacles(
        &mut self,
        first: Place,
        buffers: &mut Placement,
    ) -> Result<(), Misplacement> {
        let (facts, policy) = (self.facts, self.policy);
        buffers.obstacles.clear();
        // A rewrite hands ordering edges on, so which node the second of one is cannot be known.
        let doubts_orderings = !P::IS_LOWERING && !facts.deadlines.is_empty();
        if !doubts_orderings && !buffers.members.iter().any(|it| facts.at(it.0).is(flag::EFFECT)) {
            return Ok(());
        }
        let previous = |&place: &Place| (place != first).then(|| policy.previous(place));
        for (count, place) in (0..).zip(std::iter::successors(Some(self.root), previous)) {
            if count > 2 * MAX_SPAN {
                return Err(Misplacement::TooFar(first));
            }
            let record = facts.at(place);
            let stays = record.is(flag::LIVE | flag::DELIVERED);
            if stays && record.is(flag::EFFECT) && !buffers.is_member(place) {
                buffers.obstacles.push((Moment::of(place), record.flags));
            }
            for moment in [Moment::of(place), Moment::before(place)] {
                buffers.obstacles.extend(facts.moves.effects.get(&moment).map(|&it| (moment, it)));
            }
            if doubts_orderings
                && stays
                && place != self.root
                && facts.deadlines.contains_key(&place)
            {
                self.after(Moment::of(place), Limit::Ordered(place))?;
            }
        }
        Ok(())
    }

    /// Keeps the covered node at `place` on its side of all that it must not pass.
    fn order(&mut self, place: Place, buffers: &Placement) -> Result<(), Misplacement> {
        let (facts, now) = (self.facts, self.time(Moment::of(place)));
        let conflicts = match facts.at(place).flags & flag::EFFECT {
            0 => 0,
            flag::READS => flag::WRITES,
            _ => flag::EFFECT,
        };
        for &(moment, _) in buffers.obstacles.iter().filter(|it| it.1 & conflicts != 0) {
            match self.time(moment) < now {
                true => self.after(moment, Limit::Effect(moment.place()))?,
                false => self.before(moment, Limit::Effect(moment.place()))?,
            }
        }
        for &(other, _) in buffers.members.iter().filter(|it| facts.at(it.0).is(conflicts)) {
            match self.time(Moment::of(other)).cmp(&now) {
                std::cmp::Ordering::Less => self.keep_order(other, place)?,
                std::cmp::Ordering::Equal => {}
                std::cmp::Ordering::Greater => self.keep_order(place, other)?,
            }
        }
        match facts.deadlines.get(&place) {
            Some(&second) if second == self.root => self.keep_order(place, second)?,
            Some(&second) if P::IS_LOWERING => {
                self.before(Moment::of(second), Limit::Ordered(second))?
            }
            Some(&second) if second <= self.policy.anchor(self.root) => {
                return Err(Misplacement::Unordered(place, second));
            }
            _ => {}
        }
        for first in facts.moves.ordered_before(place).filter(|_| P::IS_LOWERING) {
            if buffers.is_member(first) {
                self.keep_order(first, place)?;
            }
            if !buffers.is_member(first) || !self.footprint.absorbs(self.policy, first) {
                let moved = facts.moves.stands.get(&first).copied();
                self.after(
                    moved.unwrap_or(Moment(0)).max(Moment::of(first)),
                    Limit::Ordered(first),
                )?;
            }
        }
        Ok(())
    }

    /// Checks that the method knows the order of two covered nodes.
    fn keep_order(&self, first: Place, second: Place) -> Result<(), Misplacement> {
        let rank = |place| self.placing.roots.iter().position(|&slot| self.node(slot) == place);
        let mut above = vec![first];
        for edge in self.footprint.coverings.iter().rev() {
            if above.contains(&edge.place) && !above.contains(&edge.parent) {
                above.push(edge.parent);
            }
        }
        let is_known =
            above.contains(&second) || rank(first).is_some_and(|it| Some(it) < rank(second));
        is_known.then_some(()).ok_or(Misplacement::Unordered(first, second))
    }
}

/// Another policy, for a match that has no place yet: nothing is in a node's way, and users in
/// different trees may all be a part of the match. With `DELIVERS`, a node may have any users.
pub(crate) struct Unplaced<'a, P, const DELIVERS: bool>(pub &'a P);

impl<P: Policy, const DELIVERS: bool> Policy for Unplaced<'_, P, DELIVERS> {
    const IS_LOWERING: bool = P::IS_LOWERING;
    const KEPT: u32 = flag::NEEDED;

    fn can_copy(flags: u32, rule: &Rule) -> bool {
        DELIVERS || P::can_copy(flags, rule)
    }

    fn position(&self, place: Place) -> u64 {
        self.0.position(place)
    }

    fn previous(&self, place: Place) -> Place {
        self.0.previous(place)
    }

    /// No deadline lies there.
    fn anchor(&self, _: Place) -> Place {
        0
    }

    fn obstacle(&self, _: &Facts, _: Place, _: u32, _: Place) -> Option<Place> {
        None
    }
}
