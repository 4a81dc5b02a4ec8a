//! Arithmetic, logic and comparison of terms.

use std::ops;

use super::{Op, Term};

macro_rules! operators {
    ($($name:ident $method:ident,)*) => {$(
        impl ops::$name for Term<'_> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                self.binary(operators!(@op $name), other)
            }
        }

        impl ops::$name<i128> for Term<'_> {
            type Output = Self;

            fn $method(self, other: i128) -> Self {
                self.binary(operators!(@op $name), self.constant(other))
            }
        }
    )*};
    (@op BitAnd) => { Op::And };
    (@op BitOr) => { Op::Or };
    (@op BitXor) => { Op::Xor };
    (@op $name:ident) => { Op::$name };
}

operators!(Add add, Sub sub, Mul mul, BitAnd bitand, BitOr bitor, BitXor bitxor, Shl shl,);

impl ops::Not for Term<'_> {
    type Output = Self;

    fn not(self) -> Self {
        Self::make(Op::Not, self.width, &[self])
    }
}

impl ops::Neg for Term<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.constant(0) - self
    }
}

macro_rules! methods {
    ($make:ident: $($(#[$doc:meta])* $method:ident $op:ident,)*) => {$(
        $(#[$doc])*
        #[must_use]
        pub fn $method(self, other: Self) -> Self {
            self.$make(Op::$op, other)
        }
    )*};
}

impl Term<'_> {
    methods! { binary:
        /// The unsigned quotient. By zero it is all ones.
        div_u DivU,
        /// The signed quotient, rounded toward zero. By zero it is -1, or 1 for a negative number.
        div_s DivS,
        /// The unsigned remainder. By zero it is the dividend.
        rem_u RemU,
        /// The remainder with the sign of the dividend. By zero it is the dividend.
        rem_s RemS,
        /// Shifts right, filling with zeros. As with `<<`, the count does not wrap.
        shr_u ShrU,
        /// Shifts right, filling with the sign.
        shr_s ShrS,
    }

    methods! { compare:
        /// Whether the two are equal.
        equals Equal,
        /// Unsigned `<`.
        lt_u LessU,
        /// Signed `<`.
        lt_s LessS,
    }

    /// Whether it equals the low bits of `value`.
    #[must_use]
    pub fn is(self, value: i128) -> Self {
        self.equals(self.constant(value))
    }

    /// Rotates left, by a count modulo the width.
    #[must_use]
    pub fn rotate_left(self, count: Self) -> Self {
        let width = self.constant(self.width.into());
        let count = count.rem_u(width);
        self << count | self.shr_u(width - count)
    }

    /// The number of one bits.
    #[must_use]
    pub fn count_ones(self) -> Self {
        let bits = (0..self.width).map(|bit| self.extract(bit, 1).unsigned(8));
        bits.fold(self.terms.constant(8, 0), |sum, bit| sum + bit).unsigned(self.width)
    }

    /// The number of zeros above the highest one.
    #[must_use]
    pub fn leading_zeros(self) -> Self {
        self.first_one(|nth| self.width - 1 - nth)
    }

    /// The number of zeros below the lowest one.
    #[must_use]
    pub fn trailing_zeros(self) -> Self {
        self.first_one(|nth| nth)
    }

    fn first_one(self, bit: impl Fn(u32) -> u32) -> Self {
        (0..self.width).rev().fold(self.constant(self.width.into()), |later, nth| {
            self.extract(bit(nth), 1).select(self.constant(nth.into()), later)
        })
    }

    fn binary(self, op: Op, other: Self) -> Self {
        Self::make(op, self.width, &[self, other.expect(self.width)])
    }

    fn compare(self, op: Op, other: Self) -> Self {
        Self::make(op, 1, &[self, other.expect(self.width)])
    }
}
