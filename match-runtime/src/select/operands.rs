//! Searches for the operands of a match, and pushes them above it, the last first.

use super::request::{MAX_CONVERSIONS, MAX_NESTING, MAX_OPERAND_NODES, Refusal, Request, Winner};
use super::search::Search;
use crate::facts::{Def, HOLE};
use crate::matcher::{Index, List, Variant};
use crate::rule::{Goal, Need, Source};
use crate::safety::Policy;

/// From this depth on, each operand's winner is remembered. Operands that nest would otherwise be
/// searched exponentially often.
const MEMO_DEPTH: u8 = 3;

impl<P: Policy, const FULL: bool> Search<'_, P, FULL> {
    /// The match lies at `start` in the plan.
    #[inline(always)]
    pub(super) fn push_operands(
        &mut self,
        variant: &Variant,
        start: usize,
        request: Request,
        is_plain: bool,
    ) -> Option<u32> {
        let (mut covered, depth) = (variant.size, request.depth + 1);
        if variant.has_other_operands {
            let mut needs = variant.rule.operands.iter().rev();
            let nested = |need| Nested { need, start, depth, is_plain };
            return needs
                .try_fold(covered, |sum, it| self.push_other(variant, nested(it), request, sum));
        }
        for need in variant.operands.iter().rev() {
            let value = self.plan.word(start + usize::from(need.position));
            covered = self.push_operand(Nested { need, start, depth, is_plain }, value, covered)?;
        }
        Some(covered)
    }

    /// Pushes the operands of any need: also of a list or a field, or what a conversion takes.
    #[inline(never)]
    fn push_other(
        &mut self,
        variant: &Variant,
        nested: Nested<'_>,
        request: Request,
        mut covered: u32,
    ) -> Option<u32> {
        let (source, node) =
            (&nested.need.source, self.plan.word(nested.start + usize::from(nested.need.position)));
        let first = match *source {
            Source::Edges { start, .. } => start,
            _ if variant.rule.is_conversion() => return self.convert(nested.need.goal, request),
            _ => return self.push_operand(nested, node, covered),
        };
        let node = self.facts.place(node);
        for slot in source.fields(self.facts.at(node).class).rev() {
            for index in (0..self.facts.field(node, slot, first).len()).rev() {
                match self.facts.field(node, slot, first)[index] {
                    HOLE => {}
                    value => covered = self.push_operand(nested, value, covered)?,
                }
            }
        }
        Some(covered)
    }

    /// Adds the operand's nodes to `covered`, and its price to that of the match.
    #[inline(always)]
    fn push_operand(&mut self, nested: Nested<'_>, value: Def, covered: u32) -> Option<u32> {
        let list = self.index.list(nested.need.goal, self.facts.key(value, true));
        match list.only.filter(|_| list.is_leaf && !FULL) {
            Some(leaf) => self.plan.push_leaf(value, leaf),
            None => return self.search_operand(list, nested, value, covered),
        }
        Some(covered)
    }

    #[inline(never)]
    fn search_operand(
        &mut self,
        list: &List,
        nested: Nested<'_>,
        value: Def,
        covered: u32,
    ) -> Option<u32> {
        let Nested { need: &Need { goal, consumer, .. }, depth, is_plain, .. } = nested;
        let price = self.price;
        if !is_plain || FULL {
            self.descend(depth, consumer, is_plain);
        }
        let consumer = self.plan.word(nested.start + usize::from(consumer));
        let request = Request { value, consumer, results: 1, goal, depth, is_plain };
        let operand = match depth {
            ..MEMO_DEPTH => self.best::<false>(list, request).map(|winner| winner.covered),
            _ => self.remembered_operand(list, request),
        };
        let Some(operand) = operand else { return self.refuse(Refusal::Operand(goal, value)) };
        let covered = covered.saturating_add(operand);
        if covered > MAX_OPERAND_NODES && depth > 1 {
            return self.refuse(Refusal::TooLarge);
        }
        if FULL {
            self.price += price;
        }
        Some(covered)
    }

    /// Opens the level of an operand whose consumer is at this position of the level above.
    #[inline]
    fn descend(&mut self, depth: u8, consumer: u8, is_plain: bool) {
        let share = self.share(depth - 1, consumer, is_plain);
        let (above, level) = self.scratch.levels.split_at_mut(depth.into());
        level[0].share = share;
        if !is_plain {
            level[0].consumer = above[above.len() - 1].standings[usize::from(consumer)];
        }
    }

    #[inline(never)]
    fn best_operand(&mut self, list: &List, request: Request) -> Option<Winner> {
        self.best::<false>(within_nesting(self.index, list, request), request)
    }

    /// The winner is matched again, so that each use has its own words and bindings.
    #[inline(never)]
    fn remembered_operand(&mut self, list: &List, request: Request) -> Option<u32> {
        let Request { value, goal, depth, .. } = request;
        if self.winners_root.replace(self.root) != Some(self.root) {
            super::empty(&mut self.scratch.winners);
        }
        let share = self.scratch.levels[usize::from(depth)].share.to_bits();
        let key = (value, self.consumer_standing(request), goal, depth, share);
        if let Some(&known) = self.scratch.winners.get(&key) {
            return self.try_orders(known?, request);
        }
        let winner = self.best_operand(list, request);
        self.scratch.winners.insert(key, winner.map(|winner| winner.variant));
        winner.map(|winner| winner.covered)
    }

    /// Pushes what a conversion takes: the same value, as `goal`.
    fn convert(&mut self, goal: Goal, request: Request) -> Option<u32> {
        let (depth, price) = (usize::from(request.depth), self.price);
        let level = &mut self.scratch.levels[depth];
        let outer = level.converted;
        level.conversions = if outer == 0 { 1 } else { level.conversions + 1 };
        if (outer | 1 << request.goal.0) & 1 << goal.0 != 0 {
            return self.refuse(Refusal::Cycle);
        } else if level.conversions > MAX_CONVERSIONS {
            return self.refuse(Refusal::TooManyConversions);
        }
        level.converted |= 1 << request.goal.0;
        // At the root, a conversion must be kept from taking the root's own value.
        let request =
            Request { goal, results: 1, is_plain: request.is_plain && depth > 0, ..request };
        let list = self.index.list(goal, self.facts.key(request.value, depth > 0));
        let covered = self.best_operand(list, request).map(|winner| winner.covered);
        self.scratch.levels[depth].converted = outer;
        self.price += price;
        covered.or_else(|| self.refuse(Refusal::Operand(goal, request.value)))
    }
}

/// Past the limit, only the conversions, which are all that a value without a class has.
fn within_nesting<'a>(index: &'a Index, list: &'a List, request: Request) -> &'a List {
    if request.depth > MAX_NESTING { index.list(request.goal, 0) } else { list }
}

/// Where an operand is wanted.
#[derive(Clone, Copy)]
struct Nested<'a> {
    need: &'a Need,
    /// Of its consumer's words in the plan.
    start: usize,
    depth: u8,
    is_plain: bool,
}
