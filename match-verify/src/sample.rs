//! The numbers that are likely to show a fault, for constants and for run-time inputs.

use fastrand::Rng;

use crate::term::mask;

/// Where widths, signs and shift counts end. A narrower field takes their low bits.
pub(crate) const BOUNDARIES: [i128; 24] = [
    0,
    1,
    -1,
    2,
    -2,
    3,
    7,
    8,
    16,
    31,
    32,
    33,
    63,
    64,
    127,
    128,
    255,
    0xffff,
    i32::MAX as i128,
    i32::MIN as i128,
    1 << 31,
    u32::MAX as i128,
    i64::MAX as i128,
    i64::MIN as i128,
];

const FLOATS: [f64; 14] =
    [0.0, 0.0, 1.0, 1.0, 2.0, 0.5, 1.5, 2.5, 3.0, 4.0, 0.1, 10.0, f64::INFINITY, f64::NAN];

/// Where floats lose their fraction or leave the range of an integer.
const EXPONENTS: [i32; 10] = [23, 24, 31, 32, 52, 53, 63, 64, -126, 127];

pub(crate) fn one_of<T: Copy>(rng: &mut Rng, items: &[T]) -> Option<T> {
    rng.choice(items).copied()
}

/// The small numbers, and the neighbours of each power of two and of ten.
pub(crate) fn landmarks() -> impl Iterator<Item = i128> {
    let powers = (8..=64).map(|n| 1_i128 << n).chain((3..10).map(|n| 10_i128.pow(n)));
    (-130..=260).chain(powers.flat_map(|it| [it - 1, it, it + 1, -it - 1, -it, 1 - it]))
}

/// An integer for `width` bits, often related to those in `known`.
pub(crate) fn integer(rng: &mut Rng, width: u32, known: &[i128]) -> i128 {
    match rng.u8(..if known.is_empty() { 12 } else { 20 }) {
        0..4 => BOUNDARIES[rng.usize(..BOUNDARIES.len())],
        4 => rng.i128(-4..=9),
        5 | 6 => rng.i128(0..=width.into()),
        7 | 8 => {
            let power = 1_i128 << rng.u32(..width.min(127));
            [power, power, power - 1, power + 1, -power, !power][rng.usize(..6)]
        }
        9 => rng.i128(..) >> (128 - rng.u32(1..=width)),
        10 | 11 => rng.i128(..),
        _ => related(rng, width, known),
    }
}

/// What guards tend to make of one constant of `width` bits, to compare it with another.
pub(crate) fn relatives(a: i128, width: u32) -> [i128; 18] {
    let (ones, bits) = (mask(width), a as u128 & mask(width));
    let count = (bits % u128::from(width)) as u32;
    let width = i128::from(width);
    [
        a,
        a.wrapping_add(1),
        a.wrapping_sub(1),
        a.wrapping_neg(),
        !a,
        width.wrapping_sub(a),
        (width - 1).wrapping_sub(a),
        32_i128.wrapping_sub(a),
        1 << count,
        (1_i128 << count).wrapping_sub(1),
        -1 << count,
        (ones >> count) as i128,
        !(ones >> count) as i128,
        (u128::from(u32::MAX) >> count) as i128,
        bits.trailing_zeros().into(),
        bits.count_ones().into(),
        width - i128::from(128 - bits.leading_zeros()),
        a >> 1,
    ]
}

/// An integer that is made from one or two of `known`.
pub(crate) fn related(rng: &mut Rng, width: u32, known: &[i128]) -> i128 {
    let [a, b] = [(); 2].map(|()| one_of(rng, known).unwrap_or(0));
    match rng.u8(..28) {
        0..3 => a,
        3 => a.wrapping_add(b),
        4 => a.wrapping_sub(b),
        5 => a.wrapping_mul(if rng.bool() { b } else { rng.i128(2..9) }),
        6 => [a & b, a | b, a ^ b][rng.usize(..3)],
        7 => [a, !a][rng.usize(..2)] & rng.i128(..),
        8 => b << a.rem_euclid(width.into()),
        // A quotient by multiplication first goes wrong just below a large multiple.
        9 | 10 => {
            let top = mask(width) >> rng.u32(..2);
            (top - top.checked_rem(a.unsigned_abs()).unwrap_or(0)).wrapping_sub(rng.u128(..2))
                as i128
        }
        _ => one_of(rng, &relatives(a, width)).unwrap_or(a),
    }
}

/// The bits of `value` as a float of 32 bits, or else of 64.
pub(crate) fn float_bits(value: f64, width: u32) -> i128 {
    if width == 32 { (value as f32).to_bits().into() } else { value.to_bits().into() }
}

/// The bits of a float of 32 or 64 bits.
pub(crate) fn float(rng: &mut Rng, width: u32) -> i128 {
    let near = |rng: &mut Rng, value| (float_bits(value, width) + rng.i128(-1..=1)).max(0);
    let (plain, power) =
        (FLOATS[rng.usize(..FLOATS.len())], 2_f64.powi(EXPONENTS[rng.usize(..EXPONENTS.len())]));
    let magnitude = match rng.u8(..10) {
        0..4 => float_bits(plain, width),
        4 => near(rng, plain),
        5 | 6 => near(rng, power),
        7 => float_bits(power + f64::from(rng.i8(-2..=2)) / 2.0, width),
        8 => float_bits(rng.f64() * 2_f64.powi(rng.i32(0..66)), width),
        _ => rng.i128(0..1 << (width - 1)),
    };
    magnitude | i128::from(rng.u8(..3) == 0) << (width - 1)
}

/// A run-time value, which may be meant as an integer or as a float.
pub(crate) fn input(rng: &mut Rng, width: u32, known: &[i128], has_floats: bool) -> u128 {
    let bits = match rng.u8(..8) {
        0..4 if has_floats && matches!(width, 32 | 64) => float(rng, width),
        6 if has_floats && width > 32 => {
            // Next to the midpoint of two floats, where a conversion that rounds twice goes wrong.
            let top = if rng.bool() { width.min(64) - 1 } else { rng.u32(24..width.min(64)) };
            let midpoint =
                1_i128 << top | 1 << top.saturating_sub(if rng.bool() { 24 } else { 53 });
            midpoint + rng.i128(-1..=1)
        }
        7 => rng.i128(..),
        _ => integer(rng, width, known),
    };
    bits as u128 & mask(width)
}

/// Run-time inputs for [`Machine::execute`](crate::Machine::execute).
#[derive(Debug)]
pub struct Inputs {
    pub(crate) rng: Rng,
    pub(crate) left: usize,
}

impl Inputs {
    /// Values of these widths, up to 128 bits, for one more run. `None` after the last.
    pub fn draw(&mut self, widths: &[u32]) -> Option<Vec<u128>> {
        self.left = self.left.checked_sub(1)?;
        let mut known = Vec::new();
        for &width in widths {
            known.push(input(&mut self.rng, width.clamp(1, 128), &known, true) as i128);
        }
        Some(known.into_iter().map(|bits| bits as u128).collect())
    }
}
