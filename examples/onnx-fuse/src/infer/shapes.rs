//! Element types and shapes, as the operator specifications give them.

use std::ops::Range;

use super::{Dim, Info, MAX_LENGTH, Shape, Site, Symbols, position};
use crate::graph::Attribute;
use crate::tensor::{BOOL, FLOAT, INT64};

/// The operations whose first output has the type and shape of their first input.
const LIKE_INPUT: &str = "Abs BatchNormalization Ceil Clip Cos CumSum Dropout Elu Erf Exp Floor Gelu \
    HardSigmoid HardSwish InstanceNormalization LayerNormalization LeakyRelu Log LogSoftmax Neg Not \
    Reciprocal Relu Round ScatterElements ScatterND Selu Sigmoid Sign Sin Softmax Softplus Sqrt Tanh \
    Trilu com.microsoft.BiasGelu com.microsoft.FastGelu com.microsoft.Gelu \
    com.microsoft.SkipLayerNormalization";

/// What a `Slice` takes of one axis.
pub(super) struct Cut {
    pub axis: usize,
    pub start: Dim,
    pub end: Dim,
    pub step: i64,
}

impl Site<'_> {
    pub(super) fn type_of(
        &self,
        output: usize,
        symbols: &mut Symbols,
    ) -> Option<(i64, Option<Shape>)> {
        let (x, opcode) = (self.input(0)?, &*self.node.opcode);
        let shared = |skip| {
            let elements = self.inputs.iter().skip(skip).flatten().map(|it| it.element);
            elements.max().unwrap_or(0)
        };
        let ranked = |dims: Option<Vec<Dim>>| dims.map(|dims| Shape::new(dims, true));
        Some(match opcode {
            "Split" => (x.element, ranked(self.split(x, output, symbols))),
            _ if output > 0 => return None,
            "Add" | "Sub" | "Mul" | "Div" | "Mod" | "Min" | "Max" | "Sum" | "And" | "Or"
            | "Xor" => (shared(0), self.broadcast(symbols)),
            "Equal" | "Less" | "LessOrEqual" | "Greater" | "GreaterOrEqual" | "IsNaN" => {
                (BOOL, self.broadcast(symbols))
            }
            "Pow" => (x.element, self.broadcast(symbols)),
            "Where" => (shared(1), self.broadcast(symbols)),
            "Cast" => (self.int("to")?, Some(x.shape.clone())),
            "CastLike" => (self.input(1)?.element, Some(x.shape.clone())),
            "MatMul" => (shared(0), self.mat_mul(x, symbols)),
            "Gemm" => (shared(0), ranked(self.gemm(x))),
            "Conv" => (shared(0), ranked(self.conv(x, symbols))),
            "Concat" => (shared(0), ranked(self.concat(symbols))),
            "Gather" => (x.element, self.gather(x)),
            "GatherElements" => (x.element, Some(self.input(1)?.shape.clone())),
            "Reshape" => (x.element, ranked(self.reshape(x, symbols))),
            "Flatten" => (x.element, ranked(self.flatten(x))),
            "Transpose" => (x.element, ranked(self.transpose(x, symbols))),
            "Unsqueeze" => (x.element, ranked(self.unsqueeze(x))),
            "Squeeze" => (x.element, ranked(self.squeeze(x))),
            "Slice" => (x.element, ranked(self.slice(x, symbols))),
            "Expand" => {
                let target = ranked(sizes(self.input(1)?, symbols)).unwrap_or_default();
                (x.element, Some(broadcast(&x.shape, &target, symbols)))
            }
            "ReduceMean" | "ReduceSum" | "ReduceMax" | "ReduceMin" | "ReduceL2" => {
                (x.element, self.reduce(x))
            }
            "Pad" | "Tile" | "Resize" | "MaxPool" | "AveragePool" => {
                (x.element, ranked(x.dims().map(|it| it.iter().map(|_| symbols.fresh()).collect())))
            }
            "Shape" => {
                let length =
                    self.measured(x).map_or_else(|| symbols.fresh(), |it| (it.len() as i64).into());
                (INT64, ranked(Some(vec![length])))
            }
            "Range" => {
                (x.element, ranked(Some(vec![self.count().unwrap_or_else(|| symbols.fresh())])))
            }
            "ConstantOfShape" => match self.attribute("value") {
                Some(Attribute::Tensor(value)) => (value.element, ranked(sizes(x, symbols))),
                _ => (FLOAT, ranked(sizes(x, symbols))),
            },
            _ if LIKE_INPUT.split(' ').any(|it| it == opcode) => (x.element, Some(x.shape.clone())),
            _ => return None,
        })
    }

    fn broadcast(&self, symbols: &mut Symbols) -> Option<Shape> {
        let shapes = self.inputs.iter().flatten().map(|it| it.shape.clone());
        shapes.reduce(|a, b| broadcast(&a, &b, symbols))
    }

    fn mat_mul(&self, a: &Info, symbols: &mut Symbols) -> Option<Shape> {
        let b = self.input(1)?;
        let [b_batch @ .., _, columns] = &b.shape.last[..] else { return None };
        let [a_batch @ .., rows, _] = &a.shape.last[..] else {
            return Some(Shape::new(
                vec![columns.clone()],
                a.rank() == Some(1) && b.rank() == Some(2),
            ));
        };
        let a_batch = Shape::new(a_batch.to_vec(), a.shape.is_ranked);
        let batch = broadcast(&a_batch, &Shape::new(b_batch.to_vec(), b.shape.is_ranked), symbols);
        Some(Shape::new(
            [batch.last, vec![rows.clone(), columns.clone()]].concat(),
            batch.is_ranked,
        ))
    }

    fn gemm(&self, a: &Info) -> Option<Vec<Dim>> {
        let [flip_a, flip_b] = ["transA", "transB"].map(|it| self.int(it).unwrap_or(0) != 0);
        let rows = a.dims()?.get(usize::from(flip_a))?;
        Some(vec![rows.clone(), self.input(1)?.dims()?.get(usize::from(!flip_b))?.clone()])
    }

    /// Only the batch and the channels are worked out.
    fn conv(&self, x: &Info, symbols: &mut Symbols) -> Option<Vec<Dim>> {
        let [channels, _, kernel @ ..] = self.input(1)?.dims()? else { return None };
        let batch = x.dims().and_then(|it| it.first().cloned()).unwrap_or_else(|| symbols.fresh());
        Some(
            [batch, channels.clone()]
                .into_iter()
                .chain(kernel.iter().map(|_| symbols.fresh()))
                .collect(),
        )
    }

    fn concat(&self, symbols: &mut Symbols) -> Option<Vec<Dim>> {
        let parts = || self.inputs.iter().map(|&it| it?.dims());
        let mut dims = parts().flatten().next()?.to_vec();
        let axis = position(self.int("axis")?, dims.len())?;
        for (dim, other) in parts().flatten().flat_map(|part| part.iter().enumerate()) {
            if other.known().is_some() {
                *dims.get_mut(dim)? = other.clone();
            }
        }
        let total = parts().try_fold(Dim::from(0), |sum, part| sum.plus(part?.get(axis)?));
        dims[axis] = total.unwrap_or_else(|| symbols.fresh());
        Some(dims)
    }

    fn split(&self, x: &Info, output: usize, symbols: &mut Symbols) -> Option<Vec<Dim>> {
        let mut dims = x.dims()?.to_vec();
        let axis = position(self.int("axis").unwrap_or(0), dims.len())?;
        let size = self.list("split", 1).and_then(|sizes| match sizes {
            Some(sizes) => sizes.get(output).cloned(),
            None => dims[axis].over(&(self.outputs as i64).into()),
        });
        dims[axis] = size.unwrap_or_else(|| symbols.fresh());
        Some(dims)
    }

    fn gather(&self, table: &Info) -> Option<Shape> {
        let (dims, indices) = (table.dims()?, &self.input(1)?.shape);
        let axis = position(self.int("axis").unwrap_or(0), dims.len())?;
        let before = if indices.is_ranked { &dims[..axis] } else { &[] };
        Some(Shape::new([before, &indices.last, &dims[axis + 1..]].concat(), indices.is_ranked))
    }

    /// A size that is computed at run time is taken not to be 0, which would copy the input's.
    fn reshape(&self, x: &Info, symbols: &mut Symbols) -> Option<Vec<Dim>> {
        let Some(target) = &self.input(1)?.integers else { return sizes(self.input(1)?, symbols) };
        let copies = self.int("allowzero").unwrap_or(0) == 0;
        let given = |(axis, size): (usize, &Dim)| match size.is(0) && copies {
            true => x.dims()?.get(axis).cloned(),
            false => size.is_size().then(|| size.clone()),
        };
        let dims: Vec<_> = target.iter().enumerate().map(given).collect();
        let rest = || Dim::product(x.dims()?)?.over(&Dim::product(dims.iter().flatten())?);
        let rest = rest().filter(|_| dims.iter().filter(|dim| dim.is_none()).count() == 1);
        Some(
            dims.into_iter()
                .map(|dim| dim.or(rest.clone()).unwrap_or_else(|| symbols.fresh()))
                .collect(),
        )
    }

    fn flatten(&self, x: &Info) -> Option<Vec<Dim>> {
        let (rows, columns) =
            x.dims()?.split_at(position(self.int("axis").unwrap_or(1), x.rank()?)?);
        Some(vec![Dim::product(rows)?, Dim::product(columns)?])
    }

    fn transpose(&self, x: &Info, symbols: &mut Symbols) -> Option<Vec<Dim>> {
        let Some(perm) = self.known_list("perm", 1)? else {
            return Some(x.dims()?.iter().rev().cloned().collect());
        };
        let missing = perm.len().checked_sub(x.shape.last.len())?;
        let dims: Vec<_> =
            (0..missing).map(|_| symbols.fresh()).chain(x.shape.last.clone()).collect();
        perm.iter().map(|&axis| Some(dims[position(axis, dims.len())?].clone())).collect()
    }

    fn unsqueeze(&self, x: &Info) -> Option<Vec<Dim>> {
        let (axes, mut dims) = (self.known_list("axes", 1)??, x.dims()?.iter().cloned());
        let rank = dims.len() + axes.len();
        let is_new = |axis| axes.iter().any(|&it| position(it, rank) == Some(axis));
        (0..rank).map(|axis| if is_new(axis) { Some(1.into()) } else { dims.next() }).collect()
    }

    fn squeeze(&self, x: &Info) -> Option<Vec<Dim>> {
        let (axes, dims) = (self.known_list("axes", 1)?, x.dims()?);
        let mut kept = Vec::new();
        for (axis, dim) in dims.iter().enumerate() {
            let goes = match axes.as_ref().filter(|it| !it.is_empty()) {
                Some(axes) => axes.iter().any(|&it| position(it, dims.len()) == Some(axis)),
                None => dim.known()? == 1,
            };
            kept.extend((!goes).then(|| dim.clone()));
        }
        Some(kept)
    }

    fn reduce(&self, x: &Info) -> Option<Shape> {
        let (axes, length) = (self.known_list("axes", 1)??, x.shape.last.len());
        let axes = axes.iter().map(|&axis| position(x.axis_from_end(axis)?, length));
        let axes = axes.collect::<Option<Vec<_>>>().filter(|it| !it.is_empty())?;
        let one = (self.int("keepdims") != Some(0)).then(|| Dim::from(1));
        let reduced = |(axis, dim): (usize, &Dim)| match axes.contains(&axis) {
            true => one.clone(),
            false => Some(dim.clone()),
        };
        let dims = x.shape.last.iter().enumerate().filter_map(reduced).collect();
        Some(Shape::new(dims, x.shape.is_ranked))
    }

    fn slice(&self, x: &Info, symbols: &mut Symbols) -> Option<Vec<Dim>> {
        let mut dims = x.dims()?.to_vec();
        let Some(cuts) = self.cuts(dims.len()) else {
            for axis in self.known_list("axes", 3)?? {
                let axis = position(axis, dims.len())?;
                dims[axis] = symbols.fresh();
            }
            return Some(dims);
        };
        for Cut { axis, start, end, step } in cuts {
            dims[axis] = match (start.known(), end.known(), dims[axis].known(), step) {
                (Some(start), Some(end), Some(size), 1) => {
                    (span(start, end, size).len() as i64).into()
                }
                (Some(0), Some(i64::MAX), _, 1) => continue,
                (Some(0), None, _, 1) if end.is_size() => symbols.clamp(&end, &dims[axis]),
                _ => symbols.fresh(),
            };
        }
        Some(dims)
    }

    pub(super) fn cuts(&self, rank: usize) -> Option<Vec<Cut>> {
        let (starts, ends) = (self.list("starts", 1)??, self.list("ends", 2)??);
        let axes =
            self.known_list("axes", 3)?.unwrap_or_else(|| (0..starts.len() as i64).collect());
        let steps = self.known_list("steps", 4)?.unwrap_or_else(|| vec![1; starts.len()]);
        let cut = |(((start, end), axis), step)| {
            Some(Cut { axis: position(axis, rank)?, start, end, step })
        };
        starts.into_iter().zip(ends).zip(axes).zip(steps).map(cut).collect()
    }

    /// The sizes that a `Shape` gives.
    pub(super) fn measured<'a>(&self, x: &'a Info) -> Option<&'a [Dim]> {
        let (start, end) = (self.int("start").unwrap_or(0), self.int("end").unwrap_or(i64::MAX));
        x.dims()?.get(span(start, end, x.rank()? as i64))
    }

    /// The length of a `Range` that counts from 0.
    pub(super) fn count(&self) -> Option<Dim> {
        let [start, limit, delta] = [0, 1, 2].map(|it| self.input(it)?.integers.as_ref()?.first());
        (start?.is(0) && delta?.is(1) && limit?.is_size()).then_some(limit?.clone())
    }
}

/// What a slice with a step of 1 takes of `size` elements.
pub(super) fn span(start: i64, end: i64, size: i64) -> Range<usize> {
    let size = size.max(0);
    let [start, end] = [start, end].map(|it| if it < 0 { it + size } else { it }.clamp(0, size));
    start as usize..end.max(start) as usize
}

/// The shape that a vector of sizes describes.
fn sizes(vector: &Info, symbols: &mut Symbols) -> Option<Vec<Dim>> {
    let known = vector.integers.clone().filter(|all| all.iter().all(Dim::is_size));
    let length = vector.width().filter(|&length| length <= MAX_LENGTH as i64);
    known.or_else(|| Some((0..length?).map(|_| symbols.fresh()).collect()))
}

fn broadcast(a: &Shape, b: &Shape, symbols: &mut Symbols) -> Shape {
    let dim = |back: usize| {
        let [a, b] = [a, b].map(|shape| match shape.last.len().checked_sub(back) {
            Some(axis) => shape.last[axis].clone(),
            None if shape.is_ranked => 1.into(),
            None => symbols.fresh(),
        });
        symbols.broadcast(&a, &b)
    };
    let dims = (1..=a.last.len().max(b.last.len())).rev().map(dim).collect();
    Shape::new(dims, a.is_ranked && b.is_ranked)
}
