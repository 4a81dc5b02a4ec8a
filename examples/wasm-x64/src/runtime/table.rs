//! Tables of references.

use std::cell::Cell;

use wasmparser::TableType;

use crate::error::Error;
use crate::x64::abi::table;

const MOST_ELEMENTS: u64 = 10_000_000;

#[derive(Debug)]
pub struct Table {
    pub ty: TableType,
    pub elements: Vec<Cell<u64>>,
    /// Tells code where the elements are now.
    pub header: Box<[Cell<u64>; 2]>,
}

impl Table {
    pub fn new(ty: &TableType) -> Result<Self, Error> {
        let mut table = Self { ty: *ty, elements: Vec::new(), header: Box::default() };
        table.grow(ty.initial, 0).ok_or_else(|| {
            Error::Unsupported(format!(
                "a table of {} elements; the limit is {MOST_ELEMENTS}",
                ty.initial
            ))
        })?;
        Ok(table)
    }

    /// Returns the old length.
    pub fn grow(&mut self, by: u64, value: u64) -> Option<u64> {
        let limit = self.ty.maximum.map_or(MOST_ELEMENTS, |maximum| maximum.min(MOST_ELEMENTS));
        let length = Some(self.elements.len() as u64 + by).filter(|&length| length <= limit)?;
        self.elements.resize(length as usize, Cell::new(value));
        self.header[table::ELEMENTS].set(self.elements.as_ptr() as u64);
        Some(self.header[table::LENGTH].replace(length))
    }
}
