//! A witness is a function of the choices that were made in building it.
//!
//! Searching, bisecting and shrinking all edit those choices and build again. A choice is keyed by
//! its place in the pattern, so that changing one leaves the others where they were.

use std::hash::{BuildHasher, Hash};

use fastrand::Rng;
use rustc_hash::FxBuildHasher;

use crate::sample;

pub(crate) fn hash(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value).rotate_left(29)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    /// One of so many, all of which a proof must cover.
    Pick(usize),
    /// What stands where the pattern asks for nothing. Zero is the plainest.
    Growth(usize),
    /// Between both bounds.
    Integer(i128, i128),
    /// The bits of a float of this width.
    Float(u32),
}

impl Kind {
    /// The value of this kind that has the low bits of `value`.
    pub fn wrap(self, value: i128) -> i128 {
        let (low, high) = self.bounds();
        let size = high.checked_sub(low).and_then(|span| span.checked_add(1));
        match size {
            Some(size) => low + value.wrapping_sub(low).rem_euclid(size),
            None => value.clamp(low, high),
        }
    }

    pub fn bounds(self) -> (i128, i128) {
        match self {
            Self::Pick(count) | Self::Growth(count) => (0, count as i128 - 1),
            Self::Integer(low, high) => (low, high),
            Self::Float(width) => (0, (1 << width) - 1),
        }
    }

    pub fn width(self) -> u32 {
        let (low, high) = self.bounds();
        (128 - high.abs_diff(low).leading_zeros()).max(1)
    }

    pub fn is_constant(self) -> bool {
        matches!(self, Self::Integer(..) | Self::Float(_))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Choice {
    pub key: u64,
    pub kind: Kind,
    pub value: i128,
    /// Whether it is made for the rule under test, and not for its consumer or its operands.
    pub is_own: bool,
}

pub(crate) type Recipe = Vec<Choice>;

/// How a choice is made that the recipe leaves open.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Fill {
    /// The first option. Constants are still drawn.
    First,
    Random,
    /// Draws constants that are small, written in the rule, or related to each other.
    Relating,
    /// Also grows the leaves into subgraphs.
    Growing,
    /// Makes a node like the last one of its class, for guards such as "adjacent loads".
    Twinning,
}

pub(crate) struct Chooser<'a> {
    pub given: &'a [Choice],
    pub taken: Recipe,
    pub fill: Fill,
    /// What the next choices get as [`Choice::is_own`].
    pub is_own: bool,
    pub rng: &'a mut Rng,
    /// The numbers in the text of the rule, as integers and as floats.
    pub literals: &'a [(i128, f64)],
    /// By key, what is taken in place of a draw.
    pub suggested: Vec<(u64, i128)>,
}

impl<'a> Chooser<'a> {
    pub fn new(
        given: &'a [Choice],
        fill: Fill,
        rng: &'a mut Rng,
        literals: &'a [(i128, f64)],
    ) -> Self {
        let (taken, suggested) = Default::default();
        Self { given, taken, fill, is_own: false, rng, literals, suggested }
    }

    /// Suggests for `key` the pick that was made for `twin`, or an integer near its own.
    pub fn imitate(&mut self, key: u64, twin: u64) {
        let Some(&Choice { kind, value, .. }) = self.taken.iter().find(|it| it.key == twin) else {
            return;
        };
        let steps: &[i128] =
            if kind.is_constant() { &[0, 1, -1, 2, -2, 4, -4, 8, -8] } else { &[] };
        let step = sample::one_of(self.rng, steps).unwrap_or(0);
        self.suggested.push((key, value.wrapping_add(step)));
    }

    pub fn pick(&mut self, key: u64, count: usize) -> Option<usize> {
        if count <= 1 {
            return count.checked_sub(1);
        }
        let is_first = self.fill == Fill::First;
        let draw = |this: &mut Self| if is_first { 0 } else { this.rng.usize(..count) as i128 };
        Some(self.choose(key, Kind::Pick(count), draw) as usize)
    }

    /// A pick that is mostly none of the options.
    pub fn seldom(&mut self, key: u64, count: usize) -> Option<usize> {
        let is_first = self.fill == Fill::First;
        let draw = |this: &mut Self| match is_first || this.rng.u8(..5) > 0 {
            true => 0,
            false => this.rng.usize(count.min(1)..=count) as i128,
        };
        (self.choose(key, Kind::Pick(count + 1), draw) as usize).checked_sub(1)
    }

    /// One of `count` options, of which `draw` proposes one while growing.
    pub fn growth(
        &mut self,
        key: u64,
        count: usize,
        draw: impl FnOnce(&mut Rng) -> usize,
    ) -> usize {
        let grows = self.fill == Fill::Growing;
        self.choose(key, Kind::Growth(count), |it| if grows { draw(it.rng) as i128 } else { 0 })
            as usize
    }

    pub fn constant(&mut self, key: u64, kind: Kind) -> i128 {
        self.choose(key, kind, |Self { rng, literals, taken, fill, .. }| {
            let is_relating = *fill == Fill::Relating;
            let literal =
                sample::one_of(rng, literals).filter(|_| rng.u8(..6) <= u8::from(is_relating));
            let sign = if rng.u8(..5) == 0 { -1 } else { 1 };
            let earlier = taken.iter().filter(|it| matches!(it.kind, Kind::Integer(..)));
            let (known, width) = (Vec::from_iter(earlier.map(|choice| choice.value)), kind.width());
            match (kind, literal) {
                (Kind::Float(_), Some((_, it))) => sample::float_bits(it * f64::from(sign), width),
                (Kind::Float(_), None) => sample::float(rng, width),
                (_, Some((it, _))) if is_relating => it * i128::from(sign),
                (_, Some((it, _))) => it * i128::from(sign) + rng.i128(-1..=1),
                _ if is_relating && known.is_empty() => rng.i128(0..=width.into()),
                _ if is_relating => sample::related(rng, width, &known),
                _ => sample::integer(rng, width, &known),
            }
        })
    }

    fn choose(&mut self, key: u64, kind: Kind, draw: impl FnOnce(&mut Self) -> i128) -> i128 {
        let given = self.given.iter().find(|choice| choice.key == key).map(|choice| choice.value);
        let given = given.or_else(|| self.suggested.iter().find(|it| it.0 == key).map(|it| it.1));
        let value = kind.wrap(given.unwrap_or_else(|| draw(self)));
        self.taken.push(Choice { key, kind, value, is_own: self.is_own });
        value
    }
}

/// The rule's own choices, or the others, without the values of constants.
pub(crate) fn shape(recipe: &[Choice], is_own: bool) -> Vec<u64> {
    let choices = recipe.iter().filter(|choice| choice.is_own == is_own);
    choices.map(|it| hash((it.key, if it.kind.is_constant() { 0 } else { it.value }))).collect()
}

/// The start of the recipe that follows when all picks are counted through, like an odometer.
pub(crate) fn successor(recipe: &[Choice]) -> Option<Recipe> {
    let can_go_on =
        |it: &Choice| matches!(it.kind, Kind::Pick(count) if it.value + 1 < count as i128);
    let last = recipe.iter().rposition(can_go_on)?;
    let mut next = recipe[..=last].to_vec();
    next[last].value += 1;
    Some(next)
}
