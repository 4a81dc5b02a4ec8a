//! The chosen matches, as a stack of words that is read from the top in the order of emission.
//!
//! An entry's last word says what it is. A match's lies beneath those of its operands, and the
//! first operand is on top.

use crate::backend::Inspect;
use crate::facts::{Def, Facts, Place};
use crate::matcher::{Index, SLOTS, Slots};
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
    pub cost: u64,
}

pub(crate) enum Entry<'a> {
    Choice(Choice<'a>),
    Fallback(Place),
    Mark(usize),
}

/// One matched rule. Its words are the value at each position, then as far as the rule needs them
/// its consumer, the number of its guard's bindings, and its swaps; and last its variant's number.
#[derive(Clone, Copy)]
pub(crate) struct Choice<'a> {
    pub rule: &'static Rule,
    pub swaps: u64,
    pub slots: &'a [Def],
}

impl Choice<'_> {
    /// The cost of its own rule.
    #[inline]
    pub fn cost(self, facts: &Facts, code: &dyn Inspect) -> u32 {
        self.rule.declaration.cost.unwrap_or_else(|| code.cost(facts, &self))
    }

    /// The number of its guard's bindings, if it has a guard.
    #[inline]
    pub fn bindings(&self) -> Option<u32> {
        self.rule.guard().map(|_| self.slots[usize::from(self.rule.layout.bindings)])
    }
}

impl Plan {
    pub fn clear(&mut self) {
        (self.top, self.cost) = (0, 0);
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
        if self.words.len() < self.top + SLOTS {
            self.grow();
        }
        self.words[self.top..].first_chunk_mut().expect("it has just been made long enough")
    }

    #[cold]
    fn grow(&mut self) {
        self.reserve(self.top + self.top / 2 + SLOTS);
    }

    #[inline]
    pub fn word(&self, index: usize) -> u32 {
        self.words[index]
    }

    pub fn push_mark(&mut self, index: usize) {
        self.frame()[0] = MARK | index as u32;
        self.top += 1;
    }

    pub fn push_fallback(&mut self, place: Place) {
        self.frame()[..2].copy_from_slice(&[place, FALLBACK]);
        self.top += 2;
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
    pub fn entries<'a>(
        &'a self,
        index: &'a Index,
        bottom: usize,
    ) -> impl Iterator<Item = Entry<'a>> {
        let mut words = &self.words[bottom..self.top];
        std::iter::from_fn(move || {
            let (&last, rest) = words.split_last()?;
            if last < MARK {
                let variant = index.variant(last);
                let (rule, layout, slots) = (variant.rule, variant.rule.layout, words);
                let start = slots.len() - usize::from(layout.length);
                (words, _) = slots.split_at(start);
                let slots = &slots[start..];
                let swaps = match rule.pattern.is_wide() {
                    true => layout.swaps(slots),
                    false => variant.swaps,
                };
                return Some(Entry::Choice(Choice { rule, swaps, slots }));
            }
            words = rest;
            if last != FALLBACK {
                return Some(Entry::Mark((last & !MARK) as usize));
            }
            let (&place, rest) = rest.split_last()?;
            words = rest;
            Some(Entry::Fallback(place))
        })
    }

    /// The matches above `bottom`, with operands before their consumers.
    #[inline]
    pub fn choices<'a>(
        &'a self,
        index: &'a Index,
        bottom: usize,
    ) -> impl Iterator<Item = Choice<'a>> {
        self.entries(index, bottom).filter_map(|entry| match entry {
            Entry::Choice(choice) => Some(choice),
            _ => None,
        })
    }
}

/// Where the words of a [`Choice`] of one rule stand.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Layout {
    pub consumer: u8,
    pub bindings: u8,
    pub length: u8,
}

impl Layout {
    pub fn new(positions: usize, has_consumer: bool, has_guard: bool, is_wide: bool) -> Self {
        let consumer = positions as u8;
        let bindings = consumer + u8::from(has_consumer);
        let length = bindings + u8::from(has_guard) + 2 * u8::from(is_wide) + 1;
        Self { consumer, bindings, length }
    }

    #[cold]
    pub fn set_swaps(self, slots: &mut [u32], swaps: u64) {
        let halves = [swaps as u32, (swaps >> 32) as u32];
        slots[usize::from(self.length) - 3..][..2].copy_from_slice(&halves);
    }

    #[cold]
    fn swaps(self, slots: &[u32]) -> u64 {
        let halves = &slots[usize::from(self.length) - 3..];
        u64::from(halves[0]) | u64::from(halves[1]) << 32
    }
}
