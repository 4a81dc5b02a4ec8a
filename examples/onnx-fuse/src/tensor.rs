//! Constant tensors.

use bytes::Bytes;
use half::f16;
use onnx_protobuf::TensorProto;
use onnx_protobuf::tensor_proto::{DataLocation, DataType};

use crate::Error;

pub const FLOAT: i64 = DataType::FLOAT as i64;
pub const FLOAT16: i64 = DataType::FLOAT16 as i64;
pub const DOUBLE: i64 = DataType::DOUBLE as i64;
pub const INT32: i64 = DataType::INT32 as i64;
pub const INT64: i64 = DataType::INT64 as i64;
pub const BOOL: i64 = DataType::BOOL as i64;

#[derive(Clone, Debug, PartialEq)]
pub struct Tensor {
    pub element: i64,
    pub dims: Vec<i64>,
    /// Little-endian. `None` if it is in another file, or of a type that no rule reads.
    pub data: Option<Bytes>,
}

impl Tensor {
    /// `raw_data` comes apart from the message, so that weights are not copied.
    pub fn read(proto: &TensorProto, raw_data: Bytes) -> Result<Self, Error> {
        let (element, dims) = (i64::from(proto.data_type), proto.dims.clone());
        let misfit = || Error::TensorSize(proto.name.clone());
        if dims.iter().any(|&dim| dim < 0) {
            return Err(misfit());
        }
        let is_here =
            proto.data_location == DataLocation::DEFAULT.into() && proto.segment.is_none();
        let Some(width) = width(element).filter(|_| is_here) else {
            return Ok(Self { element, dims, data: None });
        };
        let narrow = |word: &i32| word.to_le_bytes().into_iter().take(width);
        let data = match element {
            _ if !raw_data.is_empty() => raw_data,
            FLOAT => proto.float_data.iter().flat_map(|it| it.to_le_bytes()).collect(),
            DOUBLE => proto.double_data.iter().flat_map(|it| it.to_le_bytes()).collect(),
            INT64 => proto.int64_data.iter().flat_map(|it| it.to_le_bytes()).collect(),
            _ => proto.int32_data.iter().flat_map(narrow).collect(),
        };
        match dims.iter().fold(width, |size, &dim| size.saturating_mul(dim as usize)) == data.len()
        {
            true => Ok(Self { element, dims, data: Some(data) }),
            false => Err(misfit()),
        }
    }

    pub fn to_proto(&self) -> TensorProto {
        let (dims, raw_data) = (self.dims.clone(), self.data.as_deref().unwrap_or(&[]).to_vec());
        TensorProto { data_type: self.element as i32, dims, raw_data, ..Default::default() }
    }

    pub fn of_integers(values: &[i64]) -> Self {
        let data = values.iter().flat_map(|value| value.to_le_bytes()).collect();
        Self { element: INT64, dims: vec![values.len() as i64], data: Some(data) }
    }

    /// A vector of `FLOAT16`s if that is `element`, and else of `FLOAT`s.
    pub fn filled(element: i64, value: f32, length: i64) -> Self {
        let data = match element {
            FLOAT16 => f16::from_f32(value).to_le_bytes().repeat(length as usize),
            _ => value.to_le_bytes().repeat(length as usize),
        };
        Self { element, dims: vec![length], data: Some(data.into()) }
    }

    /// Joins vectors, or matrices with as many rows, along their last axis.
    pub fn join(parts: &[&Self]) -> Option<Self> {
        let (element, mut dims) = (parts.first()?.element, parts[0].dims.clone());
        let rows = if let [rows, _] = dims[..] { rows as usize } else { 1 };
        let mut data = Vec::new();
        for row in 0..rows {
            for part in parts {
                let all = part.data.as_ref()?;
                data.extend_from_slice(&all[row * (all.len() / rows)..][..all.len() / rows]);
            }
        }
        *dims.last_mut()? = parts.iter().filter_map(|part| part.dims.last()).sum();
        Some(Self { element, dims, data: Some(data.into()) })
    }

    pub fn integers(&self) -> Option<impl ExactSizeIterator<Item = i64> + Clone> {
        let data = self.data.as_ref().filter(|_| matches!(self.element, INT32 | INT64 | BOOL))?;
        Some(data.chunks_exact(width(self.element)?).map(|bytes| match *bytes {
            [a, b, c, d, e, f, g, h] => i64::from_le_bytes([a, b, c, d, e, f, g, h]),
            [a, b, c, d] => i32::from_le_bytes([a, b, c, d]).into(),
            _ => bytes[0].into(),
        }))
    }

    /// Its only element, if that is a float.
    pub fn float(&self) -> Option<f64> {
        let data = &self.data.as_ref()?[..];
        match self.element {
            FLOAT => Some(f32::from_le_bytes(data.try_into().ok()?).into()),
            FLOAT16 => Some(f16::from_le_bytes(data.try_into().ok()?).into()),
            DOUBLE => Some(f64::from_le_bytes(data.try_into().ok()?)),
            _ => None,
        }
    }
}

fn width(element: i64) -> Option<usize> {
    match element {
        BOOL => Some(1),
        FLOAT16 => Some(2),
        FLOAT | INT32 => Some(4),
        DOUBLE | INT64 => Some(8),
        _ => None,
    }
}
