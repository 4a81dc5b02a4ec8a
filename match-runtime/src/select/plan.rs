//! The chosen matches, as a stack of words that is read from the top in the order of emission.
//!
//! An entry's last word says what it is. A match's lies beneath those of its operands, and the
//! first operand is on top.

use std::ops::Range;

use crate::backend::Inspect;
use crate::facts::{Def, Facts, Place};
use crate::matcher::{Index, SLOTS, Slots, Variant};
use crate::rule::Rule;

/// With the index of a mark of the schedule in the lower bits.
const MARK: u32 = 1 << 31;

/// After the node's place.
const FALLBACK: u32 = u32::MAX;

#[derive(Debug, Default)]
pub(crate) struct Plan {
    /// What lies above `top` is scratch space.
    words: Vec<u32>,
    pub top: usize,
    /// The costs that rules have computed.
    pub computed_cost: u64,
    /// Whether a match has yet to be moved to its own place.
    pub(super) has_moves: bool,
}

pub(crate) enum Entry<'a> {
    Choice(&'a Variant, Choice<'a>),
    Fallback(Place),
    Mark(usize),
}

/// One matched rule. Its words are the value at each position, then as far as the rule needs them
/// its consumer, the number of its guard's bindings, and its swaps; and last its variant's number.
#[derive(Clone, Copy)]
pub(crate) struct Choice<'a> {
    pub rule: &'static Rule,
    pub swaps: u64,
    /// What follows its own words means nothing.
    pub slots: &'a Slots<Def>,
}

impl Choice<'_> {
    /// The cost of its own rule.
    #[inline]
    pub fn cost(self, facts: &Facts, code: &dyn Inspect) -> u32 {
        self.rule.declaration.cost.unwrap_or_else(|| code.cost(facts, &self))
    }

    /// The number of its guard's bindings, if it has a guard.
    #[inline]
    pub fn bindings(&self, variant: &Variant) -> Option<u32> {
        variant.has_guard.then(|| self.slots[usize::from(variant.layout.bindings)])
    }
}

impl Plan {
    pub fn clear(&mut self) {
        (self.top, self.computed_cost, self.has_moves) = (0, 0, false);
    }

    /// A fallback costs 1.
    pub fn cost(&self, index: &Index) -> u64 {
        let costs = self.entries(index, 0).map(|entry| match entry {
            Entry::Choice(variant, _) => u64::from(variant.cost),
            Entry::Fallback(_) => 1,
            Entry::Mark(_) => 0,
        });
        self.computed_cost + costs.sum::<u64>()
    }

    pub fn reserve(&mut self, words: usize) {
        if self.words.len() < words + SLOTS {
            self.words.reserve_exact(words + SLOTS - self.words.len());
            self.words.resize(words + SLOTS, 0);
        }
    }

    /// The words of the next entry, in which the matcher works so that nothing need be copied.
    #[inline(always)]
    pub fn frame(&mut self) -> &mut Slots<Def> {
        // The narrow type tells the compiler that the sum cannot overflow.
        let top = self.top as u32 as usize;
        if top + SLOTS > self.words.len() {
            return self.grow();
        }
        (&mut self.words[top..top + SLOTS]).try_into().expect("the length is right")
    }

    #[cold]
    #[inline(never)]
    fn grow(&mut self) -> &mut Slots<Def> {
        self.reserve(self.top + self.top / 2 + SLOTS);
        self.words[self.top..].first_chunk_mut().expect("it has just been made long enough")
    }

    #[inline]
    pub fn word(&self, index: usize) -> u32 {
        self.words[index]
    }

    pub fn set_word(&mut self, index: usize, word: u32) {
        self.words[index] = word;
    }

    /// Puts all words in the order of `pieces`.
    pub fn rearrange(&mut self, pieces: impl Iterator<Item = Range<usize>>) {
        let words: Vec<_> = pieces.flat_map(|piece| &self.words[piece]).copied().collect();
        self.words[..self.top].copy_from_slice(&words);
    }

    /// The frame, once it has been asked for.
    #[inline]
    pub fn words_above(&self) -> &Slots<Def> {
        slots_at(&self.words, self.top)
    }

    /// Pushes a variant that takes `value` as it is.
    #[inline(always)]
    pub fn push_leaf(&mut self, value: Def, variant: u32) {
        self.frame()[..2].copy_from_slice(&[value, variant]);
        self.top += 2;
    }

    #[inline]
    pub fn push_mark(&mut self, index: usize) {
        self.frame()[0] = MARK | index as u32;
        self.top += 1;
    }

    pub fn push_fallback(&mut self, place: Place) {
        self.push_leaf(place, FALLBACK);
    }

    /// Moves the entries from `from` on down to `to`.
    #[inline]
    pub fn drop_between(&mut self, to: usize, from: usize) {
        if to < from {
            self.words.copy_within(from..self.top, to);
            self.top -= from - to;
        }
    }

    /// The entries above `bottom`, in the order of emission.
    #[inline]
    pub fn entries<'a>(&'a self, index: &'a Index, bottom: usize) -> Entries<'a> {
        Entries { words: &self.words, variants: index.variants(), bottom, top: self.top }
    }

    /// The matches above `bottom`, with operands before their consumers.
    #[inline]
    pub fn choices<'a>(
        &'a self,
        index: &'a Index,
        bottom: usize,
    ) -> impl Iterator<Item = Choice<'a>> {
        self.entries(index, bottom).filter_map(|entry| match entry {
            Entry::Choice(_, choice) => Some(choice),
            _ => None,
        })
    }
}

pub(crate) struct Entries<'a> {
    words: &'a [u32],
    variants: &'a [Variant],
    bottom: usize,
    /// Where the last entry that it gave starts.
    pub top: usize,
}

impl<'a> Iterator for Entries<'a> {
    type Item = Entry<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Entry<'a>> {
        if self.top <= self.bottom {
            return None;
        }
        self.top -= 1;
        let last = self.words[self.top];
        if let Some(variant) = self.variants.get(last as usize) {
            self.top -= usize::from(variant.layout.last);
            let (rule, slots) = (variant.rule, slots_at(self.words, self.top));
            let swaps = match variant.is_unusual && rule.pattern.is_wide() {
                true => variant.layout.swaps(slots),
                false => variant.swaps,
            };
            return Some(Entry::Choice(variant, Choice { rule, swaps, slots }));
        }
        if last != FALLBACK {
            return Some(Entry::Mark((last & !MARK) as usize));
        }
        self.top -= 1;
        Some(Entry::Fallback(self.words[self.top]))
    }
}

/// Each entry was made in a whole frame, so one still fits.
#[inline(always)]
fn slots_at(words: &[u32], start: usize) -> &Slots<Def> {
    let start = start as u32 as usize;
    words[start..start + SLOTS].try_into().expect("the length is right")
}

/// Where the words of a [`Choice`] of one rule stand.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Layout {
    consumer: u8,
    pub bindings: u8,
    /// The variant's number.
    pub last: u8,
}

impl Layout {
    pub fn new(positions: usize, has_consumer: bool, has_guard: bool, is_wide: bool) -> Self {
        let consumer = positions as u8;
        let bindings = consumer + u8::from(has_consumer);
        Self { consumer, bindings, last: bindings + u8::from(has_guard) + 2 * u8::from(is_wide) }
    }

    /// A later word takes the consumer's place if the rule has none.
    pub fn fill(self, slots: &mut [u32], consumer: Place, swaps: Option<u64>) {
        slots[usize::from(self.consumer)] = consumer;
        if let Some(swaps) = swaps {
            let halves = [swaps as u32, (swaps >> 32) as u32];
            slots[usize::from(self.last) - 2..][..2].copy_from_slice(&halves);
        }
    }

    #[cold]
    fn swaps(self, slots: &[u32]) -> u64 {
        let halves = &slots[usize::from(self.last) - 2..];
        u64::from(halves[0]) | u64::from(halves[1]) << 32
    }
}
