//! Lists the orders of inputs in which a pattern may match at a node.
//!
//! The index lists the variants of most patterns, so each has one order. A wide pattern has too
//! many, and finds those that match by looking ahead.

use rustc_hash::FxHashMap;

use super::Variant;
use super::bind::{Matcher, Slots};
use super::subject::Subject;
use crate::rule::NodeTest;

/// How many orders of one pattern are tried at one node before the rule is given up there.
pub(crate) const MAX_ORDERS: u32 = 1 << 16;

/// Whether a subpattern fits a node as written and swapped, by rule, slot and node.
pub(crate) type FitMemo = FxHashMap<(usize, u8, usize), [bool; 2]>;

/// An enumeration in ascending order of `swaps`.
#[derive(Clone, Copy)]
pub(crate) struct Orders {
    swaps: u64,
    /// The swap bits that are clear and could be set.
    untried: u64,
    count: u32,
    /// Whether a match with a place of its own has been found in the last order, and others may be.
    resumes: bool,
}

impl Orders {
    #[inline]
    pub fn new(variant: &Variant) -> Self {
        Self { swaps: variant.swaps, untried: 0, count: 0, resumes: false }
    }

    /// Has the last order given once more.
    pub fn hold(&mut self) {
        self.resumes = true;
    }

    pub fn take_held(&mut self) -> Option<u64> {
        std::mem::take(&mut self.resumes).then_some(self.swaps)
    }

    pub fn gave_up(&self) -> bool {
        self.count == MAX_ORDERS && self.untried != 0
    }

    /// The next order to bind at the value in the first slot. Where none fits, it gives one that
    /// shows why.
    #[inline]
    pub fn next<S: Subject>(
        &mut self,
        matcher: &Matcher<'_, S>,
        slots: &mut Slots<S::Value>,
        memo: &mut FitMemo,
    ) -> Option<u64> {
        if self.count > 0 && (self.untried == 0 || self.gave_up()) {
            return None;
        }
        self.count += 1;
        if matcher.rule.pattern.is_wide() {
            self.advance(matcher, slots, memo);
        }
        Some(self.swaps)
    }

    /// Takes the latest untried swap, and after it the first order that fits at each node.
    #[inline(never)]
    fn advance<S: Subject>(
        &mut self,
        matcher: &Matcher<'_, S>,
        slots: &mut Slots<S::Value>,
        memo: &mut FitMemo,
    ) {
        if self.count == 1 {
            memo.clear();
        }
        let is_hopeless = matcher.fits(0, slots, memo) == [false; 2];
        let taken = self.untried & self.untried.wrapping_neg();
        let open = taken.wrapping_sub(1);
        self.untried &= !taken;
        self.swaps = self.swaps & !open | taken;
        for (index, test) in matcher.rule.pattern.tests.iter().enumerate() {
            if test.swap & open != 0 {
                match matcher.fits(index, slots, memo) {
                    [true, true] if !is_hopeless => self.untried |= test.swap,
                    [false, true] => self.swaps |= test.swap,
                    _ => {}
                }
            }
            let passed = matcher.test_node(test, self.swaps & test.swap != 0, slots);
            let repeats = |()| test.rare.iter().try_for_each(|r| matcher.test_repeats(r, slots));
            if passed.and_then(repeats).is_err() {
                return;
            }
        }
    }
}

impl<S: Subject> Matcher<'_, S> {
    /// Whether the subpattern of a test matches as written and swapped, repeated names aside.
    fn fits(&self, index: usize, slots: &mut Slots<S::Value>, memo: &mut FitMemo) -> [bool; 2] {
        let tests = &self.rule.pattern.tests;
        let test: &NodeTest = &tests[index];
        let node = self.node_of(test, slots[usize::from(test.slot)]);
        let Some(node) = node.filter(|&node| test.ways(self.subject.outline(node).0) != 0) else {
            return [false; 2];
        };
        let key = (self.rule.index, test.slot, self.subject.number(node));
        if let Some(&known) = memo.get(&key) {
            return known;
        }
        let fits = [false, true].map(|is_swapped| {
            let mut children = (index + 1..tests.len()).filter(|&i| tests[i].parent == test.slot);
            (test.swap != 0 || !is_swapped)
                && self.test_node(test, is_swapped, slots).is_ok()
                && children.all(|child| self.fits(child, slots, memo) != [false; 2])
        });
        memo.insert(key, fits);
        fits
    }
}
