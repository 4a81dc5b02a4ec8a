//! What is known of each value before the model runs. Whatever cannot be proved stays unknown.

mod contents;
mod dim;
mod shapes;

use onnx_protobuf::ValueInfoProto;

pub use dim::{Dim, Symbols};

use crate::Value;
use crate::graph::{Attribute, Node};
use crate::tensor::{BOOL, FLOAT, INT32, INT64, Tensor};

/// The longest shape or list of integers that is followed, which bounds the work for each node.
const MAX_LENGTH: usize = 32;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Shape {
    /// The last axes, or all of them if it `is_ranked`.
    pub last: Vec<Dim>,
    pub is_ranked: bool,
}

impl Shape {
    fn new(last: Vec<Dim>, is_ranked: bool) -> Self {
        if last.len() > MAX_LENGTH { Self::default() } else { Self { last, is_ranked } }
    }
}

/// A tensor that takes one of two values, by whether `source` marks a token or padding there. Its
/// first and last axes are the two of `source`.
#[derive(Clone, Copy, Debug)]
pub struct Mask {
    pub source: Value,
    pub token: f64,
    pub padding: f64,
}

#[derive(Clone, Debug, Default)]
pub struct Info {
    /// ONNX's number for its element type, or 0.
    pub element: i64,
    pub shape: Shape,
    /// Whether the caller gives it.
    pub is_input: bool,
    pub tensor: Option<Tensor>,
    /// The elements of a short tensor of integers.
    pub integers: Option<Vec<Dim>>,
    /// The only element of a tensor of floats.
    pub float: Option<f64>,
    /// Whether each element is its own index along the last axis.
    pub is_positions: bool,
    pub mask: Option<Mask>,
}

impl Info {
    pub fn constant(tensor: Tensor) -> Self {
        let shape = Shape::new(tensor.dims.iter().map(|&dim| dim.into()).collect(), true);
        let short = tensor.integers().filter(|all| all.len() <= MAX_LENGTH);
        let integers = short.map(|all| all.map(Dim::from).collect());
        let length = tensor.dims.last().copied().unwrap_or(0);
        let is_positions = tensor.integers().is_some_and(|all| all.eq(0..length));
        let (element, float, tensor) = (tensor.element, tensor.float(), Some(tensor));
        Self { element, shape, tensor, integers, float, is_positions, ..Self::default() }
    }

    /// Any matrix of booleans can be a mask, and so can an input of integers.
    pub fn or_own_mask(self, source: Value) -> Self {
        let fits = self.element == BOOL || self.is_input && matches!(self.element, INT32 | INT64);
        let own =
            (fits && self.rank() == Some(2)).then_some(Mask { source, token: 1., padding: 0. });
        Self { mask: self.mask.or(own), ..self }
    }

    pub fn dims(&self) -> Option<&[Dim]> {
        self.shape.is_ranked.then_some(&self.shape.last)
    }

    pub fn rank(&self) -> Option<usize> {
        self.dims().map(<[Dim]>::len)
    }

    /// The size of its last axis.
    pub fn width(&self) -> Option<i64> {
        self.shape.last.last()?.known()
    }

    pub fn known_integers(&self) -> Option<Vec<i64>> {
        self.integers.as_ref()?.iter().map(Dim::known).collect()
    }

    /// An axis as a negative number, which counts from the end.
    pub fn axis_from_end(&self, axis: i64) -> Option<i64> {
        if axis < 0 { Some(axis) } else { Some(axis - self.rank()? as i64).filter(|&it| it < 0) }
    }

    pub fn has_type_of(&self, other: &Self) -> bool {
        self.element == other.element && self.shape == other.shape
    }
}

/// A node, with what is known of its inputs.
struct Site<'a> {
    node: &'a Node,
    inputs: &'a [Option<&'a Info>],
    outputs: usize,
}

pub fn outputs(
    node: &Node,
    inputs: &[Option<&Info>],
    declared: &[Option<&ValueInfoProto>],
    symbols: &mut Symbols,
) -> Vec<Info> {
    let site = Site { node, inputs, outputs: declared.len() };
    let output = |(index, declared): (usize, &Option<&ValueInfoProto>)| {
        let is_opaque = symbols.mark();
        let mut info = site.copied().unwrap_or_else(|| site.infer(index, symbols));
        let Some(declared) = declared.map(|it| symbols.declared(it)) else { return info };
        if info.element == 0 {
            info.element = declared.element;
        }
        if !info.shape.is_ranked && declared.shape.is_ranked {
            info.shape = declared.shape;
        } else if info.rank() == declared.rank() {
            let pairs = info.shape.last.iter_mut().zip(declared.shape.last);
            pairs.filter(|(dim, _)| is_opaque(symbols, dim)).for_each(|(dim, said)| *dim = said);
        }
        info
    };
    declared.iter().enumerate().map(output).collect()
}

impl Site<'_> {
    fn copied(&self) -> Option<Info> {
        let tensor = match (&*self.node.opcode, &self.node.attributes[..]) {
            ("Identity", _) => return self.input(0).cloned(),
            ("Constant", [(_, Attribute::Tensor(tensor))]) => tensor.clone(),
            ("Constant", [(_, Attribute::Ints(values))]) => Tensor::of_integers(values),
            ("Constant", [(_, Attribute::Int(value))]) => {
                Tensor { dims: vec![], ..Tensor::of_integers(&[*value]) }
            }
            ("Constant", [(_, Attribute::Float(value))]) => {
                Tensor { dims: vec![], ..Tensor::filled(FLOAT, *value, 1) }
            }
            _ => return None,
        };
        Some(Info::constant(tensor))
    }

    fn infer(&self, index: usize, symbols: &mut Symbols) -> Info {
        let Some((element, shape)) = self.type_of(index, symbols) else { return Info::default() };
        let mut info = Info { element, shape: shape.unwrap_or_default(), ..Info::default() };
        info.integers = self.integers(&info).filter(|all| all.len() <= MAX_LENGTH);
        info.float = self.float(&info);
        info.is_positions = self.is_positions(&info).unwrap_or(false);
        info.mask = self.mask(&info);
        info
    }

    fn input(&self, index: usize) -> Option<&Info> {
        *self.inputs.get(index)?
    }

    fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.node.attributes.iter().find(|(key, _)| key == name).map(|(_, value)| value)
    }

    fn int(&self, name: &str) -> Option<i64> {
        if let Attribute::Int(value) = self.attribute(name)? { Some(*value) } else { None }
    }

    /// A list that is an attribute in old opsets and an input in new ones. `Some(None)` if left out.
    fn list(&self, name: &str, input: usize) -> Option<Option<Vec<Dim>>> {
        match (self.attribute(name), self.input(input)) {
            (Some(Attribute::Ints(values)), _) if values.len() <= MAX_LENGTH => {
                Some(Some(values.iter().map(|&value| value.into()).collect()))
            }
            (None, Some(input)) => input.integers.clone().map(Some),
            (None, None) => Some(None),
            _ => None,
        }
    }

    fn known_list(&self, name: &str, input: usize) -> Option<Option<Vec<i64>>> {
        let Some(list) = self.list(name, input)? else { return Some(None) };
        list.iter().map(Dim::known).collect::<Option<_>>().map(Some)
    }
}

/// The index of an axis or element that may count from the end.
fn position(index: i64, length: usize) -> Option<usize> {
    let index = if index < 0 { index + length as i64 } else { index };
    usize::try_from(index).ok().filter(|&index| index < length)
}
