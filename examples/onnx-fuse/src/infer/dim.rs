//! Sizes that may be known only at run time.

use std::collections::HashMap;

use onnx_protobuf::ValueInfoProto;
use onnx_protobuf::tensor_shape_proto::dimension;

use super::{Info, MAX_LENGTH, Shape};

/// An integer times a product of symbols. Equal `Dim`s have one value in every run.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Dim {
    factor: i64,
    /// Sorted. Each stands for the size of some axis.
    symbols: Vec<usize>,
}

impl From<i64> for Dim {
    fn from(factor: i64) -> Self {
        Self { factor, symbols: Vec::new() }
    }
}

impl Dim {
    pub fn known(&self) -> Option<i64> {
        self.symbols.is_empty().then_some(self.factor)
    }

    pub fn is(&self, size: i64) -> bool {
        self.known() == Some(size)
    }

    /// Whether it is never negative.
    pub fn is_size(&self) -> bool {
        self.factor >= 0
    }

    pub fn times(&self, other: &Self) -> Option<Self> {
        let mut symbols = [&self.symbols[..], &other.symbols].concat();
        symbols.sort_unstable();
        let factor = self.factor.checked_mul(other.factor)?;
        (symbols.len() <= MAX_LENGTH).then_some(Self { factor, symbols })
    }

    /// The quotient, if nothing remains.
    pub fn over(&self, other: &Self) -> Option<Self> {
        let mut symbols = self.symbols.clone();
        for symbol in &other.symbols {
            symbols.remove(symbols.binary_search(symbol).ok()?);
        }
        let is_exact = self.factor.checked_rem(other.factor)? == 0;
        is_exact.then(|| Self { factor: self.factor / other.factor, symbols })
    }

    pub fn plus(&self, other: &Self) -> Option<Self> {
        match (self.factor, other.factor) {
            (_, 0) => Some(self.clone()),
            (0, _) => Some(other.clone()),
            (a, b) if self.symbols == other.symbols => Some(match a.checked_add(b)? {
                0 => 0.into(),
                factor => Self { factor, symbols: self.symbols.clone() },
            }),
            _ => None,
        }
    }

    pub fn product<'a>(dims: impl IntoIterator<Item = &'a Self>) -> Option<Self> {
        dims.into_iter().try_fold(Self::from(1), |product, dim| product.times(dim))
    }
}

/// Makes symbols, and remembers what it knows of them.
#[derive(Default)]
pub struct Symbols {
    count: usize,
    named: HashMap<String, Dim>,
    broadcasts: HashMap<[Dim; 2], Dim>,
    /// For a symbol that is `min(size, limit)` with a limit above 1, that size.
    clamped: HashMap<Dim, Dim>,
}

impl Symbols {
    pub fn fresh(&mut self) -> Dim {
        self.count += 1;
        Dim { factor: 1, symbols: vec![self.count] }
    }

    /// Gives a test for the symbols that are made from now on, and of which nothing is known.
    pub fn mark(&self) -> impl Fn(&Self, &Dim) -> bool + use<> {
        let count = self.count;
        move |all, dim| dim.symbols.iter().any(|&it| it > count) && !all.clamped.contains_key(dim)
    }

    /// The length of the first `size` elements of `limit`.
    pub fn clamp(&mut self, size: &Dim, limit: &Dim) -> Dim {
        if size == limit {
            return size.clone();
        }
        let dim = self.fresh();
        if limit.known().is_some_and(|limit| limit > 1) {
            self.clamped.insert(dim.clone(), size.clone());
        }
        dim
    }

    /// Whether `other` equals `size` in every run in which the two broadcast.
    pub fn agrees(&self, size: &Dim, other: &Dim) -> bool {
        size == other || self.clamped.get(other) == Some(size)
    }

    pub fn broadcast(&mut self, a: &Dim, b: &Dim) -> Dim {
        let is_fixed = |dim: &Dim| dim.known().is_some_and(|size| size != 1);
        if b.is(1) || self.agrees(a, b) || is_fixed(a) {
            return a.clone();
        }
        if a.is(1) || self.agrees(b, a) || is_fixed(b) {
            return b.clone();
        }
        if let Some(dim) = self.broadcasts.get(&[a.clone(), b.clone()]) {
            return dim.clone();
        }
        let dim = self.fresh();
        for [x, y] in [[a, b], [a, &dim], [b, &dim]] {
            self.broadcasts.insert([x.clone(), y.clone()], dim.clone());
            self.broadcasts.insert([y.clone(), x.clone()], dim.clone());
        }
        dim
    }

    /// What the model declares of a value. In ONNX, axes with one name have one size.
    pub fn declared(&mut self, value: &ValueInfoProto) -> Info {
        let tensor = value.type_.tensor_type();
        let dims = tensor.shape.dim.iter().map(|dim| match &dim.value {
            Some(dimension::Value::DimValue(size @ 0..)) => Dim::from(*size),
            Some(dimension::Value::DimParam(name))
                if !matches!(&**name, "" | "?" | "None" | "-1") =>
            {
                let fresh = self.fresh();
                self.named.entry(name.clone()).or_insert(fresh).clone()
            }
            _ => self.fresh(),
        });
        let shape = Shape::new(dims.collect(), tensor.shape.is_some());
        Info { element: tensor.elem_type.into(), shape, ..Info::default() }
    }
}
