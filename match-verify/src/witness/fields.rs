//! What a model asks of a witness: a value for each field of the node that it builds.

use std::ops::RangeInclusive;

use match_runtime::{FieldKind, Ir, Subpattern};

use super::recipe::{Kind, hash};
use super::{Place, Witness};

/// A field with at most so many values is counted through, and not sampled.
const FEW_VALUES: u128 = 16;

/// The most edges that a list gets beyond those of its pattern, as a rule.
const MAX_REST: usize = 3;

/// So many edges in a list outnumber the registers of a calling convention.
const LONG_REST: usize = 14;

impl<I: Ir, T: Copy + PartialEq> Witness<'_, I, T> {
    /// The graph so far. The nodes of the edges that were asked for are in it.
    pub fn graph(&mut self) -> &mut I {
        &mut self.graph
    }

    /// Which of the node's results must have the type that was asked for.
    pub fn result(&self) -> usize {
        self.frames.last().map_or(0, |frame| frame.pattern.result())
    }

    /// The value for the node's next edge field, which holds one id.
    pub fn input(&mut self, ty: T) -> Option<I::Id> {
        let (patterns, place, _) = self.next_field()?;
        self.value(patterns.first()?, ty, place)
    }

    /// The values for its next edge field, which is a list or an `Option`. Each has one of `types`.
    pub fn inputs(&mut self, types: &[T]) -> Option<Vec<I::Id>> {
        let (mut patterns, place, kind) = self.next_field()?;
        if let Some(rest) = patterns.last().filter(|it| it.identity().is_none()).cloned() {
            patterns.pop();
            self.has_sampled = true;
            let more = match (kind, self.chooser.pick(place.child("rest").key, MAX_REST + 2)?) {
                (FieldKind::OptionalInput, more) => more.min(usize::from(patterns.is_empty())),
                (_, more @ ..=MAX_REST) => more,
                _ => LONG_REST,
            };
            patterns.extend(std::iter::repeat_n(rest, more));
        }
        let element = |(nth, pattern)| {
            let place = place.child(nth);
            let ty = types[self.chooser.pick(place.child("type").key, types.len())?];
            self.value(pattern, ty, place)
        };
        patterns.iter().enumerate().map(element).collect()
    }

    /// One of `options`, for a field with few values. A proof covers them all.
    pub fn pick<V: Clone>(&mut self, options: &[V]) -> Option<V> {
        let key = self.next_key()?;
        Some(options[self.chooser.pick(key, options.len())?].clone())
    }

    /// A value for the integer field with this name. It is sampled, unless `range` or the field's
    /// pattern leaves few.
    pub fn integer<N>(&mut self, field: &str, range: RangeInclusive<N>) -> Option<N>
    where
        N: Copy + Into<i128> + TryFrom<i128>,
    {
        let (key, frame) = (self.next_key()?, self.frames.last()?);
        let (low, high) = ((*range.start()).into(), (*range.end()).into());
        // A field pattern sees the mirrored value.
        let is_mirrored = frame.is_swapped && frame.class.is_mirrored();
        let allowed = frame.pattern.integers(frame.class, field).filter(|_| !is_mirrored);
        let mut ranges = allowed.unwrap_or_else(|| vec![low..=high]);
        ranges.iter_mut().for_each(|it| *it = low.max(*it.start())..=high.min(*it.end()));
        ranges.retain(|range| !range.is_empty());
        let (low, high) =
            ranges[self.chooser.pick(hash((key, "range")), ranges.len())?].clone().into_inner();
        let value = match high.abs_diff(low) {
            span @ ..FEW_VALUES => low + self.chooser.pick(key, span as usize + 1)? as i128,
            _ => self.sample(key, Kind::Integer(low, high)),
        };
        N::try_from(value).ok()
    }

    /// A sampled single.
    pub fn f32(&mut self) -> Option<f32> {
        let key = self.next_key()?;
        Some(f32::from_bits(self.sample(key, Kind::Float(32)) as u32))
    }

    /// A sampled double.
    pub fn f64(&mut self) -> Option<f64> {
        let key = self.next_key()?;
        Some(f64::from_bits(self.sample(key, Kind::Float(64)) as u64))
    }

    fn sample(&mut self, key: u64, kind: Kind) -> i128 {
        self.has_sampled = true;
        self.chooser.constant(key, kind)
    }

    fn next_key(&mut self) -> Option<u64> {
        let frame = self.frames.last_mut()?;
        frame.choices += 1;
        let Place { key, twin, .. } = frame.place.child(("choice", frame.choices));
        twin.into_iter().for_each(|twin| self.chooser.imitate(key, twin));
        Some(key)
    }

    fn next_field(&mut self) -> Option<(Vec<Subpattern>, Place, FieldKind)> {
        let frame = self.frames.last_mut()?;
        let slot = frame.edges ^ usize::from(frame.is_swapped && frame.edges < 2);
        frame.edges += 1;
        let field = frame.class.edges().get(slot)?;
        Some((frame.pattern.edges(field), frame.place.child(("edge", slot)), field.kind()))
    }
}
