//! Splits a protobuf message into its fields, so that those that stay are copied byte for byte.
//!
//! Decoding and encoding them would not do: the generated types leave out a field that is zero, and
//! ONNX then reads `keepdims = 0` as its default, 1.

use bytes::Bytes;
use protobuf::{CodedInputStream, CodedOutputStream};

use crate::Error;

pub struct Field {
    pub number: u32,
    /// With its tag and length.
    pub whole: Bytes,
    /// The content of a string or a message.
    pub payload: Option<Bytes>,
}

pub fn fields(message: &Bytes) -> Result<Vec<Field>, Error> {
    let (mut input, mut fields) = (CodedInputStream::from_bytes(message), Vec::new());
    let mut start = 0;
    while let Some(tag) = input.read_raw_tag_or_eof()? {
        let length = match tag & 7 {
            0 => input.read_raw_varint64().map(|_| 0)?,
            1 => 8,
            2 => input.read_raw_varint32()?,
            5 => 4,
            // ONNX has no groups, and `protobuf` would skip nested ones by unbounded recursion.
            _ => return Err(Error::Malformed("a field has a wire type that ONNX does not use")),
        };
        let content = input.pos() as usize..input.pos() as usize + length as usize;
        if content.end > message.len() {
            return Err(Error::Malformed("it ends in the middle of a field"));
        }
        input.skip_raw_bytes(length)?;
        let whole = message.slice(start..content.end);
        start = content.end;
        let payload = (tag & 7 == 2).then(|| message.slice(content));
        fields.push(Field { number: tag >> 3, whole, payload });
    }
    Ok(fields)
}

/// The message without the field `number`.
pub fn without(fields: &[Field], number: u32) -> Vec<u8> {
    let others = fields.iter().filter(|field| field.number != number);
    others.map(|field| &field.whole[..]).collect::<Vec<_>>().concat()
}

/// A message in pieces, most of which are slices of the input.
#[derive(Default)]
pub struct Pieces(pub Vec<Bytes>);

impl Pieces {
    pub fn len(&self) -> usize {
        self.0.iter().map(Bytes::len).sum()
    }

    /// Adds a string or a message as the field `number`.
    pub fn nest(&mut self, number: u32, content: impl Into<Self>) -> Result<(), Error> {
        let (content, mut header) = (content.into(), Vec::new());
        let mut output = CodedOutputStream::vec(&mut header);
        output.write_raw_varint32(number << 3 | 2)?;
        output.write_raw_varint64(content.len() as u64)?;
        output.flush()?;
        drop(output);
        self.0.push(Bytes::copy_from_slice(&header));
        self.0.extend(content.0);
        Ok(())
    }
}

impl From<Vec<u8>> for Pieces {
    fn from(bytes: Vec<u8>) -> Self {
        Self(vec![bytes.into()])
    }
}
