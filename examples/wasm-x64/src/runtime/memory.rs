//! Linear memory, bounded by guard pages.

use std::cell::Cell;

use super::native::Mapping;
use super::{PAGE, RESERVATION};
use crate::error::Error;

const MOST_PAGES: u64 = 1 << 16;

#[derive(Debug)]
pub struct Memory {
    pub mapping: Mapping,
    /// Boxed, because code reads it through a pointer.
    pub pages: Box<Cell<u64>>,
    pub maximum: Option<u64>,
}

impl Memory {
    pub fn new(ty: &wasmparser::MemoryType) -> Result<Self, Error> {
        let mut mapping = Mapping::reserve(RESERVATION as usize)?;
        mapping.grow_to(ty.initial as usize * PAGE)?;
        Ok(Self { mapping, pages: Box::new(Cell::new(ty.initial)), maximum: ty.maximum })
    }

    /// Returns the old size in pages.
    pub fn grow(&mut self, by: u64) -> Option<u64> {
        let pages = Some(self.pages.get() + by)
            .filter(|&pages| pages <= self.maximum.unwrap_or(MOST_PAGES))?;
        self.mapping.grow_to(pages as usize * PAGE).ok()?;
        Some(self.pages.replace(pages))
    }
}
