//! Sets of the values of one field.
//!
//! A word is known to match only what the same word matches, so two spellings of one value can hide
//! a finding, but cannot make one.

use std::collections::BTreeSet;

use crate::rule::Accepted;

type Range = (i128, i128);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Values {
    /// Inclusive and disjoint, in ascending order.
    ranges: Vec<Range>,
    words: BTreeSet<&'static str>,
    /// Whether `words` lists those that are left out.
    is_open: bool,
}

impl Values {
    pub const ANY_RANGE: Range = (i128::MIN, i128::MAX);

    pub fn any() -> Self {
        Self::none().complement()
    }

    fn none() -> Self {
        Self { ranges: Vec::new(), words: BTreeSet::new(), is_open: false }
    }

    pub fn range(low: i128, high: i128) -> Self {
        Self { ranges: Vec::from_iter((low <= high).then_some((low, high))), ..Self::none() }
    }

    /// What a field pattern with these alternatives matches.
    pub fn of(alternatives: &[Accepted]) -> Self {
        let outside = alternatives.iter().map(|alternative| match *alternative {
            Accepted::Any => Self::none(),
            Accepted::Range(low, high) => Self::range(low, high).complement(),
            Accepted::Word(word) => {
                Self { words: BTreeSet::from([word]), ..Self::none() }.complement()
            }
        });
        outside.fold(Self::any(), |all, one| all.intersection(&one)).complement()
    }

    pub fn complement(&self) -> Self {
        let (mut ranges, mut next) = (Vec::new(), Some(i128::MIN));
        for &(low, high) in &self.ranges {
            ranges.extend(next.filter(|&next| next < low).map(|next| (next, low - 1)));
            next = high.checked_add(1);
        }
        ranges.extend(next.map(|next| (next, i128::MAX)));
        Self { ranges, words: self.words.clone(), is_open: !self.is_open }
    }

    pub fn intersection(&self, other: &Self) -> Self {
        let pairs = self.ranges.iter().flat_map(|a| other.ranges.iter().map(move |b| (a, b)));
        let ranges = pairs.map(|(a, b)| (a.0.max(b.0), a.1.min(b.1)));
        let words = match (self.is_open, other.is_open) {
            (false, false) => &self.words & &other.words,
            (false, true) => &self.words - &other.words,
            (true, false) => &other.words - &self.words,
            (true, true) => &self.words | &other.words,
        };
        Self {
            ranges: ranges.filter(|(low, high)| low <= high).collect(),
            words,
            is_open: self.is_open && other.is_open,
        }
    }

    /// Integers and `bool` are the only types whose values are all known.
    pub fn is_empty(&self) -> bool {
        if !self.is_open {
            return self.ranges.is_empty() && self.words.is_empty();
        }
        self.ranges.is_empty() || (self.words.contains("true") && self.words.contains("false"))
    }

    /// Every pair of rules asks this, so sets of integers answer without allocating.
    pub fn meets(&self, other: &Self) -> bool {
        if self.is_open || !self.words.is_empty() {
            return !self.intersection(other).is_empty();
        }
        self.ranges.iter().any(|a| other.ranges.iter().any(|b| a.0 <= b.1 && b.0 <= a.1))
    }

    pub fn is_within(&self, other: &Self) -> bool {
        self.intersection(&other.complement()).is_empty()
    }

    /// The words, if it holds nothing else.
    pub fn only_words(&self) -> Option<&BTreeSet<&'static str>> {
        (self.ranges.is_empty() && !self.is_open).then_some(&self.words)
    }

    /// The least integer that is not negative, or else the greatest.
    pub fn small_integer(&self) -> Option<i128> {
        let nearest = self.ranges.iter().map(|&(low, high)| 0.clamp(low, high));
        nearest.min_by_key(|&value| (value < 0, value.unsigned_abs()))
    }

    /// One of the values, or what it must not be. `None` if any will do.
    pub fn example(&self) -> Option<String> {
        if let Some(integer) = self.small_integer().filter(|_| self.ranges != [Self::ANY_RANGE]) {
            return Some(integer.to_string());
        }
        let first = self.words.first()?;
        if !self.is_open {
            return Some((*first).to_owned());
        }
        Some(format!("not ({})", Vec::from_iter(self.words.iter().copied()).join(" | ")))
    }
}
