//! Sets of the values of one field, read from the text of field patterns.
//!
//! Whatever is no integer or integer range is a *word*: a path, another literal, or a pattern that
//! is not understood. A word is known to match only what the same word matches, so two spellings of
//! one value can hide a finding, but cannot make one.

use std::collections::BTreeSet;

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

    pub fn parse(pattern: &'static str) -> Self {
        let outside = alternatives(pattern).map(|text| Self::parse_one(text).complement());
        outside.fold(Self::any(), |all, one| all.intersection(&one)).complement()
    }

    fn parse_one(text: &'static str) -> Self {
        if let Some((low, high)) = range(text) {
            return Self::range(low, high);
        }
        if text == "_" {
            return Self::any();
        }
        Self { words: BTreeSet::from([word(text)]), ..Self::none() }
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

/// Splits at each `|` outside brackets. A pattern with quotes, which could hide either, stays whole.
fn alternatives(pattern: &'static str) -> impl Iterator<Item = &'static str> {
    let is_plain = |quoted: &str| !quoted.contains(['|', '\\', '(', ')', '[', ']', '{', '}']);
    let can_split = pattern.split(['"', '\'']).skip(1).step_by(2).all(is_plain);
    let mut depth = 0;
    let is_bar = move |character| {
        match character {
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth -= 1,
            _ => {}
        }
        can_split && character == '|' && depth == 0
    };
    pattern.split(is_bar).map(str::trim).filter(|text| !text.is_empty())
}

/// A variant is the same however it is qualified. Constants of one name need not be.
fn word(text: &'static str) -> &'static str {
    let is_path =
        text.chars().all(|character| character.is_alphanumeric() || "_:".contains(character));
    let last = text.rsplit("::").next().unwrap_or(text);
    if is_path && last.contains(char::is_lowercase) { last } else { text }
}

fn range(text: &str) -> Option<Range> {
    let Some((low, high)) = text.split_once("..") else {
        return integer(text).map(|value| (value, value));
    };
    let low = if low.trim().is_empty() { i128::MIN } else { integer(low)? };
    let high = match high.strip_prefix('=') {
        Some(last) => integer(last)?,
        None if high.trim().is_empty() => i128::MAX,
        None => integer(high)?.checked_sub(1)?,
    };
    Some((low, high))
}

fn integer(text: &str) -> Option<i128> {
    let text = text.trim();
    if let Some(magnitude) = text.strip_prefix('-') {
        return integer(magnitude).map(|value| -value);
    }
    if !text.starts_with(|first: char| first.is_ascii_digit()) {
        return limit(text);
    }
    let digits = text.split(['i', 'u']).next()?.replace('_', "");
    match digits.split_at_checked(2) {
        Some(("0x", digits)) => i128::from_str_radix(digits, 16).ok(),
        Some(("0o", digits)) => i128::from_str_radix(digits, 8).ok(),
        Some(("0b", digits)) => i128::from_str_radix(digits, 2).ok(),
        _ => digits.parse().ok(),
    }
}

/// The value of a path such as `i32::MIN`.
fn limit(text: &str) -> Option<i128> {
    let (ty, name) = text.split_once("::")?;
    let (sign, bits) = ty.split_at_checked(1)?;
    let bits = bits.parse::<u32>().ok().filter(|bits| [8, 16, 32, 64].contains(bits))?;
    match (sign, name) {
        ("u", "MIN") => Some(0),
        ("u", "MAX") => Some((1 << bits) - 1),
        ("i", "MIN") => Some(-(1 << (bits - 1))),
        ("i", "MAX") => Some((1 << (bits - 1)) - 1),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::Values;

    fn within(inner: &'static str, outer: &'static str) -> bool {
        Values::parse(inner).is_within(&Values::parse(outer))
    }

    #[test]
    fn spellings_of_one_set_are_equal() {
        let pairs = [
            ("1 | 2 | 3", "1..4"),
            ("0x10 | 0b1 | 0o10", "| 1i64 | 8_u8 | 1_6"),
            ("- 2..=-1", "-1 | -2"),
            ("i8::MIN..=u8::MAX", "-128..256"),
            ("..0 | 0..", "_"),
            ("true | false", "_"),
            ("Cond::Less | Cond::Equal", "Equal | ir::Cond::Less"),
            ("'a' | 'b'", "'b' | 'a'"),
        ];
        for (a, b) in pairs {
            assert!(within(a, b) && within(b, a), "{a} and {b}");
        }
    }

    #[test]
    fn what_may_differ_is_kept_apart() {
        let pairs = [
            ("4", "1..4"),
            ("_", "Less | Equal"),
            ("a::LIMIT", "b::LIMIT"),
            ("Some(1 | 2)", "Some(1 | 3) | Some(4 | 2)"),
            ("\"a|b\"", "\"a|c\" | \"c|b\""),
            ("0..LIMIT", "0..=7"),
            ("1.5", "1"),
        ];
        for (inner, outer) in pairs {
            assert!(!within(inner, outer), "{inner} in {outer}");
        }
    }
}
