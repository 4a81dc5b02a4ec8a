//! Float arithmetic, in the low lane of SSE registers.
//!
//! The bitwise instructions read 16 bytes from memory, so they take registers and never fold a load.

use super::prelude::*;

// The predicates of `cmpss` and `cmpsd`.
pub const EQUAL: i64 = 0;
const LESS: i64 = 1;
const UNORDERED: i64 = 3;

#[node_group]
pub enum Arithmetic {
    Add(FAddNode),
    Sub(FSubNode),
    Mul(FMulNode),
    Div(FDivNode),
}

#[node_group]
pub enum Extremum {
    Min(FMinNode),
    Max(FMaxNode),
}

/// In the order of the modes of `roundss`.
#[node_group(fields(ty: Type))]
#[derive(Clone, Copy, PartialEq)]
pub enum Rounding {
    Nearest(FNearestNode),
    Floor(FFloorNode),
    Ceil(FCeilNode),
    Trunc(FTruncNode),
}

/// `value` in the format of `like`.
pub fn float(value: f64, like: Reg) -> Mem {
    constant(like.size.pick((value as f32).to_bits().into(), value.to_bits()), like.size)
}

fn sign_bit(of: Reg) -> Mem {
    float(-0.0, of).sized(Oword)
}

impl X64<'_> {
    /// All ones where the predicate holds, and otherwise zeros.
    fn mask(&mut self, x: Reg, predicate: i64, y: Arg) -> Reg {
        self.modify(x.size.pick(Cmpss, Cmpsd), x, (y, predicate))
    }

    /// `x` plus `step` if `left < right`.
    fn step_if_less(&mut self, x: Reg, step: f64, left: Reg, right: Reg) -> Reg {
        let less = self.mask(left, LESS, right.into());
        let step = self.modify(Andps, less, float(step, x).sized(Oword));
        self.modify(x.size.pick(Addss, Addsd), x, step)
    }
}

#[match_rules]
impl X64<'_> {
    #[match_rule("FConst")]
    fn float_constant(&mut self, root: &FConstNode) -> Reg {
        self.read(root.value.ty(), Place::Constant(root.value.bits()))
    }

    #[match_rule("(Arithmetic=op x y)")]
    fn arithmetic(&mut self, op: &ArithmeticNode, x: Reg, y: RegMem) -> Reg {
        let op = match op.kind {
            Arithmetic::Add => x.size.pick(Addss, Addsd),
            Arithmetic::Sub => x.size.pick(Subss, Subsd),
            Arithmetic::Mul => x.size.pick(Mulss, Mulsd),
            Arithmetic::Div => x.size.pick(Divss, Divsd),
        };
        self.modify(op, x, y)
    }

    #[match_rule("(FSqrt x)")]
    fn square_root(&mut self, root: &FSqrtNode, x: RegMem) -> Reg {
        self.define(size(root.ty).pick(Sqrtss, Sqrtsd), root.ty, x)
    }

    #[match_rule("(FNeg x)")]
    fn flip_sign(&mut self, x: Reg) -> Reg {
        self.modify(Xorps, x, sign_bit(x))
    }

    #[match_rule("(FAbs x)")]
    fn clear_sign(&mut self, x: Reg) -> Reg {
        self.modify(Andps, x, constant(u64::MAX >> (65 - x.size.bits()), Oword))
    }

    #[match_rule("(FCopysign x y)", cost = 3)]
    fn copy_sign(&mut self, x: Reg, y: Reg) -> Reg {
        let magnitude = self.clear_sign(x);
        let sign = self.modify(Andps, y, sign_bit(y));
        self.modify(Orps, magnitude, sign)
    }

    /// `minss` gives its second operand for equal zeros and for NaNs. Running it both ways round
    /// settles the sign of zero; a mask then turns the NaN case into the canonical NaN.
    #[match_rule("(Extremum=op x y)", cost = 7)]
    fn extremum(&mut self, op: &ExtremumNode, x: Reg, y: Reg) -> Reg {
        let (pick, combine) = match op.kind {
            Extremum::Min => (x.size.pick(Minss, Minsd), Orps),
            Extremum::Max => (x.size.pick(Maxss, Maxsd), Andps),
        };
        let (one_way, other_way) = (self.modify(pick, x, y), self.modify(pick, y, x));
        let result = self.modify(combine, one_way, other_way);
        let is_nan = self.mask(x, UNORDERED, y.into());
        let number = self.modify(Andnps, is_nan, result);
        let nan =
            self.modify(Andps, is_nan, constant(x.size.pick(0x7fc0_0000, 0x7ff8 << 48), Oword));
        self.modify(Orps, number, nan)
    }

    #[match_rule("(Rounding=op x)", when = self.features.sse41, priority = 1)]
    fn round(&mut self, op: &RoundingNode, x: RegMem) -> Reg {
        self.define(size(op.ty).pick(Roundss, Roundsd), op.ty, (x, op.kind as i64))
    }

    /// From `big` on, floats have no fraction: adding and subtracting it rounds a smaller one to
    /// the nearest integer. The other modes then correct that by one.
    #[match_rule("(Rounding=op x)", cost = match op.kind { Rounding::Nearest => 8, Rounding::Trunc => 11, _ => 14 })]
    fn plain_round(&mut self, op: &RoundingNode, x: Reg) -> Reg {
        let big = float(x.size.pick(2_f64.powi(23), 2_f64.powi(52)), x);
        let magnitude = self.clear_sign(x);
        let small = self.mask(magnitude, LESS, big.into());
        let bias = self.modify(Andps, small, big.sized(Oword));
        let biased = self.modify(x.size.pick(Addss, Addsd), magnitude, bias);
        let nearest = self.modify(x.size.pick(Subss, Subsd), biased, bias);
        let rounded = match op.kind {
            Rounding::Nearest => nearest,
            Rounding::Trunc => self.step_if_less(nearest, -1.0, magnitude, nearest),
            Rounding::Floor | Rounding::Ceil => match (self.copy_sign(nearest, x), op.kind) {
                (nearest, Rounding::Floor) => self.step_if_less(nearest, -1.0, x, nearest),
                (nearest, _) => self.step_if_less(nearest, 1.0, nearest, x),
            },
        };
        self.copy_sign(rounded, x)
    }
}
