//! Finds the best safe match at one node, with the matches of its operands.

use rustc_hash::FxHashMap;

use super::plan::{Choice, Plan};
use super::prices::Prices;
use super::sharing::Bans;
use super::strategy::Strategy;
use super::watch::Watch;
use crate::backend::Inspect;
use crate::facts::{Def, Facts, HOLE, Place, flag};
use crate::matcher::{Analysed, FitMemo, Index, Matcher, Mismatch, Orders};
use crate::node::NodeClass;
use crate::rule::{Goal, Need, Rule, Source};
use crate::safety::{self, Fate, Hazard, Policy, Standing};

/// How deep operands nest. Beneath that, only conversions build them.
pub(crate) const MAX_NESTING: u8 = 8;

/// Lists of operands that nest would otherwise multiply.
pub(crate) const MAX_OPERAND_NODES: u32 = 1024;

/// In one chain. Types that all convert to each other have factorially many.
pub(crate) const MAX_CONVERSIONS: u32 = 4096;

/// From this depth on, each operand's winner is remembered. Operands that nest would otherwise be
/// searched exponentially often.
const MEMO_DEPTH: u8 = 3;

/// Why a rule does not apply.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Refusal {
    Mismatch(Mismatch<Def>),
    TooManyOrders,
    TooManyConversions,
    TooLarge,
    TooFewResults,
    TooDeep,
    Consumer,
    Guard,
    /// The IR did not give the guard a node that it names.
    Unreadable,
    /// With the position in the pattern.
    Fold(u8, Place, Hazard),
    /// No rule builds this operand of this value.
    Operand(Goal, Def),
    /// A conversion would come back to a type that it started from.
    Cycle,
    /// A rewrite can only return a value that exists, which would share the root's storage.
    SharesStorage,
}

/// What a match is wanted for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Request {
    pub goal: Goal,
    pub value: Def,
    /// The covered node whose edge leads to `value`, or at depth 0 the outermost root.
    pub consumer: Standing,
    /// How many operands lie above this one.
    pub depth: u8,
    /// How many results are needed.
    pub results: u32,
    /// The goals that conversions are building from the same value, as bits.
    converted: u128,
    /// The part of the price of what lies beneath that this match pays.
    share: f64,
}

impl Request {
    #[inline]
    pub fn root(value: Place, results: u32) -> Self {
        let (goal, consumer) = (Goal::VALUE, Standing::root(value));
        Self { goal, value, consumer, depth: 0, results, converted: 0, share: 1.0 }
    }
}

/// What a match is worth, with its operands.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Merit {
    pub covered: u32,
    /// Zero unless the strategy is `Cheapest`.
    pub price: f64,
}

/// The best match so far.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Winner {
    pub rule: &'static Rule,
    pub merit: Merit,
    variant: u32,
    swaps: u64,
}

/// The search's buffers, which a rule set keeps between calls.
#[derive(Debug, Default)]
pub(crate) struct Scratch {
    /// By depth, then by position.
    standings: Vec<[Standing; 128]>,
    winners: FxHashMap<(Def, Standing, Goal, u8, u64), Option<Winner>>,
    pub fits: FitMemo,
    pub(super) bans: Bans,
    pub prices: Prices,
    /// The greedy plan that the cheapest must beat.
    pub(super) rival: Plan,
}

/// `FULL` adds prices and the watch, which plain selection should not pay for.
pub(crate) struct Search<'a, P, const FULL: bool> {
    pub index: &'a Index,
    pub code: &'a mut dyn Inspect,
    pub facts: &'a mut Facts,
    pub plan: &'a mut Plan,
    pub scratch: &'a mut Scratch,
    pub policy: P,
    pub strategy: Strategy,
    pub has_fallback: bool,
    pub watch: Option<&'a mut Watch>,
    pub state: State,
}

/// What the search knows of the root that it is at.
#[derive(Default)]
pub(crate) struct State {
    pub root: Place,
    /// Whether a node was admitted that only the whole match's footprint can show to be safe.
    pub(super) is_unsure: bool,
    /// Whether the strategy or a ban forbids folds that are safe on their own.
    pub(super) is_restricted: bool,
    conversions: u32,
}

impl<'a, P: Policy, const FULL: bool> Search<'a, P, FULL> {
    #[inline]
    pub fn new(
        (index, code): (&'a Index, &'a mut dyn Inspect),
        (facts, plan, scratch): (&'a mut Facts, &'a mut Plan, &'a mut Scratch),
        policy: P,
    ) -> Self {
        let (strategy, state) = Default::default();
        Self {
            index,
            code,
            facts,
            plan,
            scratch,
            policy,
            strategy,
            has_fallback: false,
            watch: None,
            state,
        }
    }

    /// Must precede the search at each root.
    #[inline]
    pub fn start(&mut self, root: Place) {
        self.state.root = root;
        self.state.is_restricted = self.strategy == Strategy::SingleNode;
        self.forget_winners();
    }

    #[inline]
    pub(super) fn forget_winners(&mut self) {
        if !self.scratch.winners.is_empty() {
            super::empty(&mut self.scratch.winners);
        }
    }

    #[inline]
    fn is_priced(&self) -> bool {
        FULL && self.strategy == Strategy::Cheapest
    }

    /// Pushes the best match for `request` onto the plan.
    #[inline(always)]
    pub fn best<const IS_ROOT: bool>(&mut self, request: &Request) -> Option<Winner> {
        let (index, bottom) = (self.index, self.plan.top);
        let root = self.facts.key(request.value, P::IS_LOWERING && !IS_ROOT && request.depth > 0);
        let probe = |def| self.facts.key(def, P::IS_LOWERING);
        let mut candidates = index.candidates(request.goal, root, probe);
        let mut best: Option<Winner> = None;
        while let Some(variant) = candidates.next(index) {
            let rule = index.variant(variant).rule;
            if !self.is_priced() && best.is_some_and(|best| rule.priority() < best.rule.priority())
            {
                break;
            }
            let start = self.plan.top;
            let Ok(found) = self.try_variant::<IS_ROOT>(variant, request) else { continue };
            if best.is_some_and(|best| !self.beats(&found, &best)) {
                self.plan.top = start;
                continue;
            }
            self.plan.drop_between(bottom, start);
            best = Some(found);
            if !self.is_priced() {
                candidates.keep_those_with_operands(index);
            }
        }
        if FULL && self.watch.is_some() {
            self.record(request, best);
        }
        best
    }

    #[inline]
    pub(super) fn beats(&self, found: &Winner, best: &Winner) -> bool {
        if self.is_priced() && found.merit.price != best.merit.price {
            return found.merit.price < best.merit.price;
        }
        found.rule.preference(found.merit.covered) > best.rule.preference(best.merit.covered)
    }

    /// Pushes the variant's match onto the plan, in its best order if it has several.
    #[inline(always)]
    fn try_variant<const IS_ROOT: bool>(
        &mut self,
        number: u32,
        request: &Request,
    ) -> Result<Winner, Refusal> {
        let variant = self.index.variant(number);
        if variant.rule.pattern.is_wide() {
            return self.try_orders(number, request);
        }
        self.try_order::<IS_ROOT>(number, variant.swaps, request)
    }

    #[inline(never)]
    pub(super) fn try_orders(&mut self, number: u32, request: &Request) -> Result<Winner, Refusal> {
        let variant = self.index.variant(number);
        let (bottom, mut orders) = (self.plan.top, Orders::new(variant));
        let (mut best, mut refusal) = (None, None);
        while let Some(swaps) = self.next_order(&mut orders, variant.rule, request.value) {
            let start = self.plan.top;
            match self.try_order_anywhere(number, swaps, request) {
                Ok(found) if best.is_none_or(|best| self.beats(&found, &best)) => {
                    self.plan.drop_between(bottom, start);
                    best = Some(found);
                }
                Ok(_) => self.plan.top = start,
                Err(refused) => refusal = Some(refused.or_earlier(refusal)),
            }
            // Another order could do better only through its operands or its price.
            if best.is_some() && !variant.rule.has_operands && !self.is_priced() {
                break;
            }
        }
        best.ok_or(refusal.filter(|_| !orders.gave_up()).unwrap_or(Refusal::TooManyOrders))
    }

    #[inline]
    pub fn next_order(&mut self, orders: &mut Orders, rule: &Rule, value: Def) -> Option<u64> {
        let (matcher, slots) =
            (Matcher { subject: Analysed(self.facts, self.code), rule }, self.plan.frame());
        slots[0] = value;
        orders.next(&matcher, slots, &mut self.scratch.fits)
    }

    /// One copy of [`Search::try_order`] for all callers that are in no hurry.
    #[inline(never)]
    pub(super) fn try_order_anywhere(
        &mut self,
        number: u32,
        swaps: u64,
        request: &Request,
    ) -> Result<Winner, Refusal> {
        let bottom = self.plan.top;
        let found = self.push_match::<false>(number, swaps, request);
        self.conclude(found, request.goal == Goal::VALUE, bottom, request)
    }

    /// Pushes one order of a rule's match onto the plan, or leaves the plan as it was.
    #[inline(always)]
    pub fn try_order<const IS_ROOT: bool>(
        &mut self,
        number: u32,
        swaps: u64,
        request: &Request,
    ) -> Result<Winner, Refusal> {
        let bottom = self.plan.top;
        let found = self.push_match::<IS_ROOT>(number, swaps, request);
        self.conclude(found, IS_ROOT, bottom, request)
    }

    #[inline(always)]
    fn conclude(
        &mut self,
        mut found: Result<Winner, Refusal>,
        is_outermost: bool,
        bottom: usize,
        request: &Request,
    ) -> Result<Winner, Refusal> {
        if is_outermost && self.state.is_unsure {
            found = self.judge_sharing(found, bottom, request);
        }
        if found.is_err() {
            self.plan.top = bottom;
        }
        found
    }

    #[inline(never)]
    pub(super) fn push_again(&mut self, won: Winner, request: &Request) -> Result<Winner, Refusal> {
        self.push_match::<false>(won.variant, won.swaps, request)
    }

    #[inline(always)]
    fn push_match<const IS_ROOT: bool>(
        &mut self,
        variant: u32,
        swaps: u64,
        request: &Request,
    ) -> Result<Winner, Refusal> {
        let (rule, start) = (self.index.variant(variant).rule, self.plan.top);
        self.check_request::<IS_ROOT>(rule, request)?;
        let slots = self.plan.frame();
        slots[0] = request.value;
        let matcher = Matcher { subject: Analysed(self.facts, self.code), rule };
        matcher.bind(swaps, slots).map_err(Refusal::Mismatch)?;
        let mut merit = Merit { covered: rule.pattern.size, price: 0.0 };
        self.judge_folds::<IS_ROOT>(rule, request, &mut merit)?;
        let is_priced = self.is_priced();
        let (slots, layout) = (self.plan.frame(), rule.layout);
        slots[usize::from(layout.consumer)] = request.consumer.place;
        if rule.guard().is_some() {
            let kept = self.code.guard(self.facts, &Choice { rule, swaps, slots });
            slots[usize::from(layout.bindings)] =
                kept.map_err(|_| Refusal::Unreadable)?.ok_or(Refusal::Guard)?;
        }
        if is_priced {
            merit.price += f64::from(Choice { rule, swaps, slots }.cost(self.facts, self.code));
        }
        if rule.pattern.is_wide() {
            layout.set_swaps(slots, swaps);
        }
        slots[usize::from(layout.length.wrapping_sub(1))] = variant;
        self.plan.top += usize::from(layout.length);
        if rule.has_operands || is_priced {
            self.push_inputs(rule, start, request, &mut merit)?;
        }
        Ok(Winner { rule, merit, variant, swaps })
    }

    #[inline(always)]
    fn check_request<const IS_ROOT: bool>(
        &self,
        rule: &Rule,
        request: &Request,
    ) -> Result<(), Refusal> {
        if rule.results < request.results as usize {
            return Err(Refusal::TooFewResults);
        }
        // A conversion at the root cannot take the root's own value.
        let takes_value = || !P::IS_LOWERING || (!rule.has_operands && !rule.needs.is_empty());
        if rule.is_conversion() && request.depth == 0 && takes_value() {
            return Err(Refusal::Cycle);
        }
        if IS_ROOT {
            return Ok(());
        }
        if request.depth > MAX_NESTING && !rule.is_conversion() {
            return Err(Refusal::TooDeep);
        }
        let consumer = self.facts.at(request.consumer.place).class;
        let is_consumer = |class: &&NodeClass| class.number() as u32 == consumer;
        if !rule.consumers.is_empty() && !rule.consumers.iter().any(is_consumer) {
            return Err(Refusal::Consumer);
        }
        Ok(())
    }

    /// Judges each node that the match in the plan's frame covers, from the root down.
    #[inline(always)]
    fn judge_folds<const IS_ROOT: bool>(
        &mut self,
        rule: &Rule,
        request: &Request,
        merit: &mut Merit,
    ) -> Result<(), Refusal> {
        let Some((_, inner)) = rule.pattern.tests.split_first() else { return Ok(()) };
        let depth = if IS_ROOT { 0 } else { usize::from(request.depth) };
        self.scratch.standings[depth][0] = match depth {
            0 => request.consumer,
            _ => self.admit(rule, 0, request.consumer, merit)?,
        };
        for test in inner {
            let parent = self.scratch.standings[depth][usize::from(test.parent & 127)];
            self.scratch.standings[depth][usize::from(test.slot & 127)] =
                self.admit(rule, test.slot, parent, merit)?;
        }
        self.state.is_unsure |= P::IS_LOWERING && rule.lowers_covered;
        let returns_old = !rule.signature.takes_patch && (1..usize::MAX).contains(&rule.results);
        if !P::IS_LOWERING && returns_old && self.facts.at(request.value).is(flag::OVERWRITTEN) {
            return Err(Refusal::SharesStorage);
        }
        Ok(())
    }

    #[inline(always)]
    fn admit(
        &mut self,
        rule: &Rule,
        slot: u8,
        parent: Standing,
        merit: &mut Merit,
    ) -> Result<Standing, Refusal> {
        let place = self.facts.place(self.plan.word(self.plan.top + usize::from(slot)));
        if rule.pattern.steps[usize::from(slot)].position.looks {
            let looked = safety::look(self.facts, self.state.root, parent, place);
            return looked.map_err(|hazard| Refusal::Fold(slot, place, hazard));
        }
        let mut admitted =
            safety::admit((self.facts, &self.policy), self.state.root, parent, place, rule);
        if self.state.is_restricted {
            admitted = self.restrict(admitted, rule, parent, place);
        }
        let standing = admitted.map_err(|hazard| Refusal::Fold(slot, place, hazard))?;
        let record = self.facts.at(place);
        if standing.fate == Fate::Unsure {
            self.state.is_unsure |= !P::can_copy(record.flags, rule);
        }
        if self.is_priced() && record.is(flag::EFFECT) && !rule.pattern.is_echo(slot) {
            merit.price += self.scratch.prices.of_absorbing(place);
        }
        Ok(standing)
    }

    /// Pushes the operands of the match at `start`, the last first, and prices its values.
    #[inline(always)]
    fn push_inputs(
        &mut self,
        rule: &Rule,
        start: usize,
        request: &Request,
        merit: &mut Merit,
    ) -> Result<(), Refusal> {
        let needs = if self.is_priced() { &rule.needs } else { &rule.operands };
        for need in needs.iter().rev() {
            match need.source {
                Source::One(0) if rule.is_conversion() => {
                    self.convert(need.goal, request, merit)?
                }
                Source::One(position) => {
                    self.push_input(need, self.plan.word(start + position), request, merit)?;
                }
                Source::Edges { .. } => self.push_edges(need, start, request, merit)?,
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn push_edges(
        &mut self,
        need: &Need,
        start: usize,
        request: &Request,
        merit: &mut Merit,
    ) -> Result<(), Refusal> {
        let Source::Edges { position, start: first, .. } = need.source else { return Ok(()) };
        let node = self.facts.place(self.plan.word(start + position));
        for slot in need.source.fields(self.facts.at(node).class).rev() {
            for index in (first as usize..self.facts.field(node, slot).len()).rev() {
                match self.facts.field(node, slot)[index] {
                    HOLE => {}
                    value => self.push_input(need, value, request, merit)?,
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn push_input(
        &mut self,
        need: &Need,
        value: Def,
        request: &Request,
        merit: &mut Merit,
    ) -> Result<(), Refusal> {
        let consumer =
            self.scratch.standings[usize::from(request.depth)][usize::from(need.consumer & 127)];
        let mut share = request.share;
        if self.is_priced() && consumer.fate == Fate::Copied {
            share = share.min(1.0 / f64::from(self.facts.at(consumer.place).uses.max(1)));
        }
        let (goal, depth) = (need.goal, request.depth + 1);
        let nested = Request { goal, value, consumer, depth, results: 1, converted: 0, share };
        self.push_nested(&nested, merit)?;
        if request.depth > 0 && merit.covered > MAX_OPERAND_NODES {
            return Err(Refusal::TooLarge);
        }
        Ok(())
    }

    /// Pushes what a conversion takes: the same value, as `goal`.
    #[inline(never)]
    fn convert(&mut self, goal: Goal, request: &Request, merit: &mut Merit) -> Result<(), Refusal> {
        let converted = request.converted | 1 << request.goal.0;
        if converted & 1 << goal.0 != 0 {
            return Err(Refusal::Cycle);
        }
        let outer = (request.converted == 0).then(|| std::mem::take(&mut self.state.conversions));
        self.state.conversions += u32::from(goal != Goal::VALUE);
        let pushed = match self.state.conversions {
            ..=MAX_CONVERSIONS => {
                self.push_nested(&Request { goal, converted, results: 1, ..*request }, merit)
            }
            _ => Err(Refusal::TooManyConversions),
        };
        self.state.conversions = outer.unwrap_or(self.state.conversions);
        pushed
    }

    #[inline(always)]
    fn push_nested(&mut self, request: &Request, merit: &mut Merit) -> Result<(), Refusal> {
        if FULL && request.goal == Goal::VALUE {
            let place = self.facts.place(request.value);
            let price = self.scratch.prices.of_taking(place, self.facts.at(place));
            merit.price += request.share * price;
            return Ok(());
        }
        let operand = match request.depth >= MEMO_DEPTH && request.converted == 0 {
            true => self.remembered_operand(request),
            false => self.best_operand(request),
        };
        let operand = operand.ok_or(Refusal::Operand(request.goal, request.value))?;
        merit.covered = merit.covered.saturating_add(operand.covered);
        merit.price += operand.price;
        Ok(())
    }

    #[inline(never)]
    fn best_operand(&mut self, request: &Request) -> Option<Merit> {
        self.best::<false>(request).map(|winner| winner.merit)
    }

    /// The winner is matched again, so that each use has its own words and bindings.
    #[inline(never)]
    fn remembered_operand(&mut self, request: &Request) -> Option<Merit> {
        let Request { value, consumer, goal, depth, share, .. } = *request;
        let key = (value, consumer, goal, depth, share.to_bits());
        let winner = match self.scratch.winners.get(&key) {
            Some(&known) => self.try_order_anywhere(known?.variant, known?.swaps, request).ok(),
            None => self.best::<false>(request),
        };
        self.scratch.winners.insert(key, winner);
        winner.map(|winner| winner.merit)
    }
}

impl Scratch {
    pub fn new() -> Self {
        let standings = vec![[Standing::root(0); 128]; usize::from(MAX_NESTING) + 1];
        Self { standings, ..Self::default() }
    }
}

impl Refusal {
    /// The more telling of two refusals of one rule: the first of an order that matched, or else
    /// the mismatch that got furthest.
    pub(super) fn or_earlier(self, earlier: Option<Self>) -> Self {
        let progress = |refusal: &Self| match *refusal {
            Self::Mismatch(Mismatch { reason: crate::matcher::Reason::NoSwap, .. }) => 0,
            Self::Mismatch(mismatch) => 1 + u32::from(mismatch.position),
            _ => u32::MAX,
        };
        earlier.filter(|earlier| progress(earlier) >= progress(&self)).unwrap_or(self)
    }
}
