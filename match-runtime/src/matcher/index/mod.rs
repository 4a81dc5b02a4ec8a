//! Narrows all rules down to the variants that may match at a node.
//!
//! # Contract
//!
//! [`Index::candidates`] lists, in the rule set's order, every variant for a goal that matches at a
//! node and may be safe there. It may list others too.
//!
//! The variants for one goal and root class get consecutive bits. A *probe* is a node beneath the
//! root: one of its first two inputs, or one of theirs. For each probe and class there is a bit set
//! of the variants that accept such a node there, and the candidates are the `&` of those sets.

mod build;

use std::ops::Range;

use super::Variant;
use crate::rule::{Goal, Rule};

const PROBES: usize = 6;

/// One word of each bit set of one key.
#[derive(Clone, Copy, Debug, Default)]
struct Sets {
    /// By probe, the variants that accept such a node there.
    accepted: [u64; PROBES],
    /// By input, the variants that may cover more than their pattern if such a node is there.
    growing: [u64; 2],
}

/// The variants for one goal and one key.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct List {
    first_word: u32,
    /// Of a long list. A short one has only `bits`.
    words: u32,
    /// Its bits in the first word.
    bits: u64,
    /// Whether any of them asks for the class of an input.
    has_probes: bool,
    /// The only variant, if no probe can rule it out.
    pub only: Option<u32>,
    /// Whether that takes any value as it is.
    pub is_leaf: bool,
}

/// A *key* is twice the number of a node's class, plus 1 if the node is kept.
#[derive(Debug)]
pub(crate) struct Index {
    pub rules: &'static [Rule],
    /// By bit.
    variants: Vec<Variant>,
    /// By goal, then by key.
    lists: Vec<List>,
    /// By key, then by word.
    sets: Vec<Sets>,
    /// By word: the variants that take operands.
    with_operands: Vec<u64>,
    words: usize,
    /// No rule names a class with this number or a higher one.
    pub classes: u32,
    /// Whether some rule may cover a write other than its outermost root.
    pub folds_writes: bool,
}

/// The candidates that are left. It borrows nothing, so the graph may change in between.
pub(crate) struct Candidates {
    /// The number of the lowest of `bits`.
    base: u32,
    bits: u64,
    /// The words of a long list that are still to be read.
    unread: Range<u32>,
    only_with_operands: bool,
}

impl Index {
    #[inline]
    pub fn variants(&self) -> &[Variant] {
        &self.variants
    }

    #[inline]
    pub fn variant(&self, number: u32) -> &Variant {
        &self.variants[number as usize]
    }

    /// The numbers of the variants of `rule`, in order, whether or not they could match.
    pub fn variants_of(&self, rule: &Rule) -> Vec<u32> {
        let own = self
            .variants
            .iter()
            .zip(0..)
            .filter(|(it, bit)| it.number == *bit && it.rule.index == rule.index);
        let mut numbers: Vec<u32> = own.map(|(_, number)| number).collect();
        numbers.sort_by_key(|&number| self.variant(number).swaps);
        numbers.dedup_by_key(|number| self.variant(*number).swaps);
        numbers
    }

    #[inline(always)]
    pub fn list(&self, goal: Goal, key: usize) -> &List {
        &self.lists[2 * self.classes as usize * goal.index() + key]
    }

    #[inline(always)]
    fn sets_of_inputs<Value: Copy>(
        &self,
        word: u32,
        root: Value,
        keys: impl Fn(Value) -> (usize, [Value; 2]),
    ) -> [&Sets; 2] {
        let ([x, y], sets) =
            (keys(root).1, |input| &self.sets[keys(input).0 * self.words + word as usize]);
        [sets(x), sets(y)]
    }

    /// `keys` gives the key and the first two edges of a value.
    #[inline(always)]
    pub fn candidates<Value: Copy>(
        &self,
        list: &List,
        root: Value,
        keys: impl Fn(Value) -> (usize, [Value; 2]),
    ) -> Candidates {
        let (word, mut bits) = (list.first_word, list.bits);
        if list.has_probes {
            let [x, y] = self.sets_of_inputs(word, root, keys);
            bits &= x.accepted[0] & y.accepted[1];
        }
        Candidates {
            base: 64 * word,
            bits,
            unread: word..word + list.words,
            only_with_operands: false,
        }
    }
}

impl Candidates {
    /// The number of the next variant.
    #[inline(always)]
    pub fn next<Value: Copy>(
        &mut self,
        index: &Index,
        root: Value,
        keys: impl Fn(Value) -> (usize, [Value; 2]),
    ) -> Option<u32> {
        if self.bits == 0 {
            if self.unread.is_empty() {
                return None;
            }
            (self.unread.start, self.bits) =
                index.next_word(self.unread.clone(), self.only_with_operands, root, keys)?;
            self.base = 64 * self.unread.start;
            self.unread.start += 1;
        }
        let bit = self.bits.trailing_zeros();
        self.bits &= self.bits - 1;
        Some(self.base + bit)
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.bits == 0 && self.unread.is_empty()
    }

    /// Leaves out those that cannot be preferred to one that came before, since they cover no more
    /// than their patterns.
    #[inline(always)]
    pub fn keep_growing<Value: Copy>(
        &mut self,
        index: &Index,
        root: Value,
        keys: impl Fn(Value) -> (usize, [Value; 2]),
    ) {
        self.only_with_operands = true;
        if self.bits != 0 && self.bits & index.with_operands[self.base as usize / 64] != 0 {
            let [x, y] = index.sets_of_inputs(self.base / 64, root, keys);
            self.bits &= x.growing[0] | y.growing[1];
        } else {
            self.bits = 0;
        }
    }
}

impl Index {
    /// The first of the `words` of a long list that has candidates, with those.
    #[inline(never)]
    fn next_word<Value: Copy>(
        &self,
        words: Range<u32>,
        only_with_operands: bool,
        root: Value,
        keys: impl Fn(Value) -> (usize, [Value; 2]),
    ) -> Option<(u32, u64)> {
        let [x, y] = keys(root).1;
        let ([a, b], [c, d]) = (keys(x).1, keys(y).1);
        let span = words.start as usize..words.end as usize;
        let row = |value| &self.sets[keys(value).0 * self.words..][span.clone()];
        let (rows, with_operands) =
            ([row(x), row(y), row(a), row(b), row(c), row(d)], &self.with_operands[span.clone()]);
        (0..span.len()).find_map(|word| {
            let wanted = if only_with_operands { with_operands[word] } else { !0 };
            let near = wanted & rows[0][word].accepted[0] & rows[1][word].accepted[1];
            let far = |near| {
                (2..PROBES).fold(near, |bits, probe| bits & rows[probe][word].accepted[probe])
            };
            Some((words.start + word as u32, if near == 0 { 0 } else { far(near) }))
                .filter(|it| it.1 != 0)
        })
    }
}
