//! The elements of the tensors that exporters compute on the side: shapes, scales, positions and masks.

use half::f16;

use super::shapes::{Cut, span};
use super::{Dim, Info, MAX_LENGTH, Mask, Site, position};
use crate::graph::Attribute;
use crate::tensor::{BOOL, DOUBLE, FLOAT, FLOAT16, INT32, INT64};

impl Site<'_> {
    pub(super) fn integers(&self, result: &Info) -> Option<Vec<Dim>> {
        let of = |input| self.input(input)?.integers.as_deref();
        let length = usize::try_from(Dim::product(result.dims()?)?.known()?).ok()?;
        if !matches!(result.element, INT32 | INT64 | BOOL) || length > MAX_LENGTH {
            return None;
        }
        let all = match &*self.node.opcode {
            "Shape" => self.measured(self.input(0)?)?.to_vec(),
            "Reshape" | "Squeeze" | "Unsqueeze" => of(0)?.to_vec(),
            "Cast" if result.element != BOOL => of(0)?.to_vec(),
            // In a vector, elements need no more than one index.
            _ if result.rank()? > 1 => return None,
            "Concat" => (0..self.inputs.len()).map(of).collect::<Option<Vec<_>>>()?.concat(),
            "Gather" if self.input(0)?.rank()? == 1 => {
                let (table, indices) = (of(0)?, self.input(1)?.known_integers()?);
                let element = |&index| Some(table[position(index, table.len())?].clone());
                indices.iter().map(element).collect::<Option<_>>()?
            }
            "Slice" => {
                let [Cut { start, end, step: 1, .. }] = &self.cuts(1)?[..] else { return None };
                of(0)?[span(start.known()?, end.known()?, of(0)?.len() as i64)].to_vec()
            }
            "ConstantOfShape" => {
                let Attribute::Tensor(value) = self.attribute("value")? else { return None };
                vec![value.integers()?.next()?.into(); length]
            }
            _ => (0..length).map(|index| self.integer(index)).collect::<Option<_>>()?,
        };
        let fits = |dim: &Dim| dim.known().is_none_or(|it| i32::try_from(it).is_ok());
        (all.len() == length && (result.element != INT32 || all.iter().all(fits))).then_some(all)
    }

    fn integer(&self, index: usize) -> Option<Dim> {
        let of = |input| match self.input(input)?.integers.as_deref()? {
            [only] => Some(only),
            all => all.get(index),
        };
        let (a, b) = (of(0)?, of(1)?);
        match &*self.node.opcode {
            "Add" => a.plus(b),
            "Sub" => a.plus(&b.times(&(-1).into())?),
            "Mul" => a.times(b),
            "Div" => a.over(b),
            "Where" => if a.known()? != 0 { Some(b) } else { of(2) }.cloned(),
            "Equal" if a == b => Some(1.into()),
            "Equal" => {
                let differs = |a: &Dim, b: &Dim| {
                    b.known().is_some_and(|b| a.known().is_some() || b < 0 && a.is_size())
                };
                (differs(a, b) || differs(b, a)).then(|| 0.into())
            }
            _ => None,
        }
    }

    pub(super) fn float(&self, result: &Info) -> Option<f64> {
        let is_float = matches!(result.element, FLOAT | FLOAT16 | DOUBLE);
        let is_single = is_float && Dim::product(result.dims()?)?.is(1);
        self.evaluate(result, |input| number(self.input(input)?)).filter(|_| is_single)
    }

    pub(super) fn is_positions(&self, result: &Info) -> Option<bool> {
        let x = self.input(0)?;
        let keeps = match &*self.node.opcode {
            "Range" => return Some(self.count().is_some()),
            "Slice" => self.cuts(x.rank()?)?.iter().all(|cut| cut.start.is(0) && cut.step == 1),
            "Cast" => matches!(result.element, INT32 | INT64),
            "Unsqueeze" | "Reshape" | "Expand" => {
                result.shape.last.last()? == x.shape.last.last()?
            }
            _ => false,
        };
        Some(keeps && x.is_positions)
    }

    pub(super) fn mask(&self, result: &Info) -> Option<Mask> {
        let (x, mask) = self.inputs.iter().flatten().find_map(|x| Some((x, x.mask?)))?;
        let (old, new) = (x.dims()?, result.dims()?);
        let keeps_axes = match &*self.node.opcode {
            "Unsqueeze" | "Reshape" => new.len() >= 2 && Dim::product(old)? == Dim::product(new)?,
            // Token ids are integers too, and only 0 is sure to tell their padding.
            "Equal" if number(self.input(1)?)? != 0. => false,
            _ => new.len() == old.len(),
        };
        if !keeps_axes || new.first() != old.first() || new.last() != old.last() {
            return None;
        }
        let case = |pick: fn(Mask) -> f64| {
            self.evaluate(result, |input| {
                let input = self.input(input)?;
                let same =
                    input.mask.filter(|it| it.source == mask.source && input.rank() == x.rank());
                same.map(pick).or_else(|| number(input))
            })
        };
        Some(Mask { token: case(|it| it.token)?, padding: case(|it| it.padding)?, ..mask })
    }

    /// An element of the result, where each input has the one element that `of` gives.
    fn evaluate(&self, result: &Info, of: impl Fn(usize) -> Option<f64>) -> Option<f64> {
        let value = match &*self.node.opcode {
            "Cast" | "CastLike" | "Reshape" | "Squeeze" | "Unsqueeze" | "Expand" => of(0)?,
            "ConstantOfShape" => match self.attribute("value") {
                Some(Attribute::Tensor(value)) => value.float()?,
                _ => 0.,
            },
            "Add" => of(0)? + of(1)?,
            "Sub" => of(0)? - of(1)?,
            "Mul" => of(0)? * of(1)?,
            "Div" => of(0)? / of(1)?,
            "Pow" => of(0)?.powf(of(1)?),
            "Sqrt" => of(0)?.sqrt(),
            "Reciprocal" => of(0)?.recip(),
            "Not" => f64::from(of(0)? == 0.),
            "Equal" => f64::from(of(0)? == of(1)?),
            "Where" => of(if of(0)? != 0. { 1 } else { 2 })?,
            _ => return None,
        };
        match result.element {
            DOUBLE => Some(value),
            FLOAT => Some((value as f32).into()),
            FLOAT16 => Some(f16::from_f64(value).into()),
            BOOL => Some(f64::from(value != 0.)),
            INT32 | INT64 => Some(value.trunc()).filter(|it| it.abs() <= i32::MAX.into()),
            _ => None,
        }
    }
}

fn number(info: &Info) -> Option<f64> {
    info.float
        .or_else(|| if let [only] = info.known_integers()?[..] { Some(only as f64) } else { None })
}
