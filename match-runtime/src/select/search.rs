//! Finds the best safe match at one node.
//!
//! Each function that tries a match pushes it onto the plan and returns how many nodes it covers,
//! or returns `None`. Its price, or its refusal, is left in the search for those who want it.

use rustc_hash::FxHashMap;

use super::placing::Placer;
use super::plan::{Choice, Plan};
use super::prices::Prices;
use super::request::{MAX_NESTING, Refusal, Request, Winner};
use super::sharing::Bans;
use super::strategy::Strategy;
use super::watch::Watch;
use crate::backend::Inspect;
use crate::facts::{Def, Facts, Place, flag};
use crate::matcher::{
    Analysed, Candidates, Demand, FitMemo, Index, List, Matcher, Orders, Variant,
};
use crate::rule::{Goal, Rule};
use crate::safety::{Plainness, Policy, Standing};

/// What is known of a variant where it is tried, so that the compiler can leave out the rest.
const LONE: u8 = 0;
const USUAL: u8 = 1;
pub(crate) const ANY: u8 = 2;

/// The search's buffers, which a rule set keeps between calls.
#[derive(Debug, Default)]
pub(crate) struct Scratch {
    /// By depth.
    pub(super) levels: Vec<Level>,
    pub(super) winners: FxHashMap<(Def, Standing, Goal, u8, u64), Option<u32>>,
    fits: FitMemo,
    pub(super) bans: Bans,
    pub(super) prices: Prices,
    pub placer: Placer,
    /// The greedy plan that the cheapest must beat.
    pub(super) rival: Plan,
}

/// What few requests need, for the one that is open at some depth.
#[derive(Clone, Debug)]
pub(super) struct Level {
    pub consumer: Standing,
    /// By position, for the match that is being tried.
    pub standings: Vec<Standing>,
    /// The goals that conversions are building from the value, as bits, and how many were tried.
    pub converted: u128,
    pub conversions: u32,
    /// The part of the price of what lies beneath that this match pays.
    pub share: f64,
}

impl Scratch {
    pub fn new() -> Self {
        let (consumer, standings) = (Standing::plain(0, 0), Vec::new());
        let level = Level { consumer, standings, converted: 0, conversions: 0, share: 1.0 };
        Self { levels: vec![level; usize::from(MAX_NESTING) + 2], ..Self::default() }
    }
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
    /// Whether a root was uncovered that a fold into a loop may yet cover.
    pub(super) wants_retry: bool,
    pub watch: Option<&'a mut Watch>,
    pub root: Place,
    pub(super) plainness: Plainness,
    /// Whether a node was admitted that only the whole match's footprint can show to be safe.
    pub(super) is_unsure: bool,
    /// The most that any match does which has been pushed for this root.
    pub(super) demand: Demand,
    /// The root that the scratch's winners are for.
    pub(super) winners_root: Option<Place>,
    /// Of the last match that was pushed.
    pub(super) price: f64,
    /// Of the last match that was refused. Plain lowering does not keep it.
    pub refusal: Refusal,
}

impl<'a, P: Policy, const FULL: bool> Search<'a, P, FULL> {
    #[inline]
    pub fn new(
        (index, code): (&'a Index, &'a mut dyn Inspect),
        (facts, plan, scratch): (&'a mut Facts, &'a mut Plan, &'a mut Scratch),
        policy: P,
        strategy: Strategy,
    ) -> Self {
        let plainness = match strategy {
            Strategy::SingleNode => Plainness::NEVER,
            _ => Plainness::new(!P::IS_LOWERING || facts.orders_writes()),
        };
        Self {
            index,
            code,
            facts,
            plan,
            scratch,
            policy,
            strategy,
            has_fallback: false,
            wants_retry: false,
            watch: None,
            root: 0,
            plainness,
            is_unsure: false,
            demand: Demand::Unchanged,
            winners_root: None,
            price: 0.0,
            refusal: Refusal::default(),
        }
    }

    #[inline(always)]
    pub(super) fn is_priced(&self) -> bool {
        FULL && self.strategy == Strategy::Cheapest
    }

    #[inline(always)]
    pub(super) fn refuse<T>(&mut self, refusal: Refusal) -> Option<T> {
        if FULL || !P::IS_LOWERING {
            self.refusal = refusal;
        }
        None
    }

    /// Pushes the best of the variants in `list`.
    #[inline(always)]
    pub(super) fn best<const IS_ROOT: bool>(
        &mut self,
        list: &List,
        request: Request,
    ) -> Option<Winner> {
        let (index, bottom) = (self.index, self.plan.top);
        if let Some(only) = list.only.filter(|_| IS_ROOT && !(FULL && self.watch.is_some())) {
            return self.try_variant::<IS_ROOT>(index.variant(only), request);
        }
        let mut candidates = index.candidates(list, request.value, self.facts.keys(P::IS_LOWERING));
        let mut best = self.first::<IS_ROOT>(&mut candidates, request);
        if let Some(first) = best {
            if !self.is_priced() {
                candidates.keep_growing(index, request.value, self.facts.keys(P::IS_LOWERING));
            }
            if !candidates.is_empty() {
                best = Some(self.improve::<IS_ROOT>(first, bottom, candidates, request));
            }
        }
        if FULL && self.watch.is_some() {
            self.record(request, best);
        }
        if FULL {
            self.price = best?.price;
        }
        best
    }

    /// Pushes the first of `candidates` that applies.
    #[inline(always)]
    fn first<const IS_ROOT: bool>(
        &mut self,
        candidates: &mut Candidates,
        request: Request,
    ) -> Option<Winner> {
        loop {
            let number =
                candidates.next(self.index, request.value, self.facts.keys(P::IS_LOWERING))?;
            if let Some(found) = self.try_variant::<IS_ROOT>(self.index.variant(number), request) {
                return Some(found);
            }
        }
    }

    /// Replaces `best`, which lies above `bottom` in the plan, with any candidate that beats it.
    #[inline(never)]
    fn improve<const IS_ROOT: bool>(
        &mut self,
        mut best: Winner,
        bottom: usize,
        mut candidates: Candidates,
        request: Request,
    ) -> Winner {
        while let Some(number) =
            candidates.next(self.index, request.value, self.facts.keys(P::IS_LOWERING))
        {
            let (variant, start) = (self.index.variant(number), self.plan.top);
            if !self.is_priced() && variant.rule.priority() < best.rule.priority() {
                break;
            }
            match self.try_variant::<IS_ROOT>(variant, request) {
                Some(found) if self.beats(&found, &best) => {
                    self.plan.drop_between(bottom, start);
                    best = found;
                }
                _ => self.plan.top = start,
            }
        }
        best
    }

    #[inline(always)]
    fn try_variant<const IS_ROOT: bool>(
        &mut self,
        variant: &Variant,
        request: Request,
    ) -> Option<Winner> {
        let covered = match variant.lone {
            Some(_) => self.try_order::<IS_ROOT, LONE>(variant, 0, request),
            None if variant.is_unusual => self.try_orders(variant.number, request),
            None => self.try_usual::<IS_ROOT>(variant, request),
        };
        Some(self.winner(variant, covered?))
    }

    #[inline(never)]
    fn try_usual<const IS_ROOT: bool>(
        &mut self,
        variant: &Variant,
        request: Request,
    ) -> Option<u32> {
        self.try_order::<IS_ROOT, USUAL>(variant, variant.swaps, request)
    }

    #[inline(always)]
    pub(super) fn winner(&self, variant: &Variant, covered: u32) -> Winner {
        let price = if FULL { self.price } else { 0.0 };
        Winner { rule: variant.rule, covered, price, variant: variant.number }
    }

    #[inline(always)]
    pub(super) fn beats(&self, found: &Winner, best: &Winner) -> bool {
        if self.is_priced() && found.price != best.price {
            return found.price < best.price;
        }
        found.rule.preference(found.covered) > best.rule.preference(best.covered)
    }

    /// Pushes any variant, in its best order if it has several.
    #[inline(never)]
    pub(super) fn try_orders(&mut self, number: u32, request: Request) -> Option<u32> {
        let variant = self.index.variant(number);
        self.check_request(variant.rule, request)?;
        let (bottom, mut orders) = (self.plan.top, Orders::new(variant));
        let (mut best, mut refusal) = (None, None);
        while let Some(swaps) = self.next_order(&mut orders, variant.rule, request.value) {
            let start = self.plan.top;
            let covered = match &variant.rule.placing {
                None => self.try_order::<false, ANY>(variant, swaps, request),
                Some(placing) => self.try_placed((variant, placing), swaps, request, false),
            };
            match covered.map(|it| self.winner(variant, it)) {
                Some(found) if best.is_none_or(|best| self.beats(&found, &best)) => {
                    self.plan.drop_between(bottom, start);
                    best = Some(found);
                }
                Some(_) => self.plan.top = start,
                None => refusal = Some(self.refusal.or_earlier(refusal)),
            }
            // Another order could do better only through its operands or its price.
            if best.is_some() && !variant.rule.has_operands && !self.is_priced() {
                break;
            }
        }
        let refusal = refusal.filter(|_| !orders.gave_up()).unwrap_or(Refusal::TooManyOrders);
        let best = best.or_else(|| self.refuse(refusal))?;
        self.price = best.price;
        Some(best.covered)
    }

    /// What only an unusual variant, or a deep request, can fail.
    fn check_request(&mut self, rule: &Rule, request: Request) -> Option<()> {
        let consumer = self.facts.at(self.facts.place(request.consumer)).class as usize;
        if request.depth > MAX_NESTING && !rule.is_conversion() {
            return self.refuse(Refusal::TooDeep);
        }
        if !rule.consumers.is_empty() && rule.consumers.iter().all(|it| it.number() != consumer) {
            return self.refuse(Refusal::Consumer);
        }
        Some(())
    }

    #[inline]
    pub fn next_order(&mut self, orders: &mut Orders, rule: &Rule, value: Def) -> Option<u64> {
        let matcher =
            Matcher { subject: Analysed(&self.facts.records, self.facts, self.code), rule };
        let slots = self.plan.frame();
        slots[0] = value;
        orders.next(&matcher, slots, &mut self.scratch.fits)
    }

    /// Pushes one order of a variant, or leaves the plan as it was.
    #[inline(always)]
    pub fn try_order<const IS_ROOT: bool, const FORM: u8>(
        &mut self,
        variant: &Variant,
        swaps: u64,
        request: Request,
    ) -> Option<u32> {
        let bottom = self.plan.top;
        let mut covered = self.push_match::<IS_ROOT, FORM>(variant, swaps, request);
        if (IS_ROOT || (FORM == ANY && request.goal == Goal::VALUE)) && self.is_unsure {
            covered = self.judge_sharing(covered, (variant, swaps), bottom, request);
        }
        if covered.is_none() {
            self.plan.top = bottom;
        }
        covered
    }

    #[inline(always)]
    pub(super) fn push_match<const IS_ROOT: bool, const FORM: u8>(
        &mut self,
        variant: &Variant,
        swaps: u64,
        request: Request,
    ) -> Option<u32> {
        let (rule, start, plainness, root) =
            (variant.rule, self.plan.top, self.plainness, self.root);
        if (IS_ROOT || FORM == ANY) && variant.results < request.results {
            return self.refuse(Refusal::TooFewResults);
        }
        let (records, mut slots) = (&self.facts.records[..], self.plan.frame());
        slots[0] = request.value;
        let is_plain_at = |def| plainness.holds(records, def, root);
        let mut is_plain = IS_ROOT
            || (request.is_plain
                && (request.depth == 0 || variant.tests.is_empty() || is_plain_at(request.value)));
        let matcher = Matcher { subject: Analysed(records, self.facts, self.code), rule };
        if let (LONE, Some(fills)) = (FORM, variant.lone) {
            let inputs = records[request.value as usize].inputs;
            (slots[usize::from(fills[0])], slots[usize::from(fills[1])]) = inputs.into();
        } else if let Err(mismatch) =
            matcher.bind(variant.tests, swaps, slots, |def| is_plain &= is_plain_at(def))
        {
            return self.refuse(Refusal::Mismatch(mismatch));
        }
        is_plain &= P::IS_LOWERING || !records[root as usize].is(flag::OVERWRITTEN | flag::PHI);
        if FORM == ANY && variant.is_unusual {
            is_plain = false;
            variant.layout.fill(
                slots,
                self.facts.place(request.consumer),
                rule.pattern.is_wide().then_some(swaps),
            );
        }
        if !is_plain {
            self.judge_folds(rule, request)?;
            slots = self.plan.frame();
        }
        if variant.has_guard {
            slots[usize::from(variant.layout.bindings)] =
                match self.code.guard(self.facts, &Choice { rule, swaps, slots }) {
                    Ok(Some(bindings)) => bindings,
                    Ok(None) => return self.refuse(Refusal::Guard),
                    Err(_) => return self.refuse(Refusal::Unreadable),
                };
        }
        slots[usize::from(variant.layout.last)] = variant.number;
        if self.is_priced() {
            self.price = self.own_price(variant, swaps, request, is_plain);
        }
        self.plan.top = start + usize::from(variant.layout.last) + 1;
        self.demand = self.demand.max(variant.demand);
        self.push_operands(variant, start, request, is_plain)
    }
}
