//! Carries out the memory and table instructions that code leaves to the run time.

use std::cell::Cell;
use std::ops::Range;

use super::state::State;
use crate::service::Service;
use crate::trap::TrapKind::{self, MemoryBounds, TableBounds};

/// What a failed `grow` returns: -1 as an `i32`.
const REFUSED: u64 = u32::MAX as u64;

fn within(start: u64, count: u64, length: usize, trap: TrapKind) -> Result<Range<usize>, TrapKind> {
    (start + count <= length as u64).then_some(start as usize..(start + count) as usize).ok_or(trap)
}

impl State {
    /// Runs a service for an instance. Arguments past its last, and a result it lacks, are ignored.
    pub fn serve(
        &mut self,
        instance: usize,
        service: Service,
        args: [u64; 5],
    ) -> Result<u64, TrapKind> {
        let [a, b, c, d, e] = args;
        match service {
            Service::MemoryGrow => {
                let memory = self.instances[instance].memory;
                return Ok(memory
                    .and_then(|memory| self.memories[memory].grow(a))
                    .unwrap_or(REFUSED));
            }
            Service::MemoryFill => self.bytes(instance, a, c)?.fill(b as u8),
            Service::MemoryCopy => {
                let heap = self.heap(instance);
                let to = within(a, c, heap.len(), MemoryBounds)?;
                heap.copy_within(within(b, c, heap.len(), MemoryBounds)?, to.start);
            }
            Service::MemoryInit => {
                let data = self.instances[instance].data[d as usize].clone();
                let source = &data[within(b, c, data.len(), MemoryBounds)?];
                self.bytes(instance, a, c)?.copy_from_slice(source);
            }
            Service::DataDrop => self.instances[instance].data[a as usize] = Default::default(),
            Service::TableGet => return Ok(self.cells(instance, b, a, 1)?[0].get()),
            Service::TableSet => self.cells(instance, c, a, 1)?[0].set(b),
            Service::TableSize => {
                return Ok(self.tables[self.table(instance, a)].elements.len() as u64);
            }
            Service::TableGrow => {
                let table = self.table(instance, c);
                return Ok(self.tables[table].grow(b, a).unwrap_or(REFUSED));
            }
            Service::TableFill => {
                self.cells(instance, d, a, c)?.iter().for_each(|cell| cell.set(b))
            }
            Service::TableCopy => {
                let source: Vec<u64> =
                    self.cells(instance, e, b, c)?.iter().map(Cell::get).collect();
                self.write_table(instance, d, a, &source)?;
            }
            Service::TableInit => {
                let segment = &self.instances[instance].elements[e as usize];
                self.write_table(
                    instance,
                    d,
                    a,
                    &segment[within(b, c, segment.len(), TableBounds)?],
                )?;
            }
            Service::ElemDrop => self.instances[instance].elements[a as usize] = Vec::new(),
        }
        Ok(0)
    }

    fn bytes(&mut self, instance: usize, start: u64, count: u64) -> Result<&mut [u8], TrapKind> {
        let heap = self.heap(instance);
        let range = within(start, count, heap.len(), MemoryBounds)?;
        Ok(&mut heap[range])
    }

    fn table(&self, instance: usize, index: u64) -> usize {
        self.instances[instance].tables[index as usize]
    }

    fn cells(
        &self,
        instance: usize,
        table: u64,
        start: u64,
        count: u64,
    ) -> Result<&[Cell<u64>], TrapKind> {
        let elements = &self.tables[self.table(instance, table)].elements;
        Ok(&elements[within(start, count, elements.len(), TableBounds)?])
    }

    fn write_table(
        &self,
        instance: usize,
        table: u64,
        start: u64,
        values: &[u64],
    ) -> Result<(), TrapKind> {
        let cells = self.cells(instance, table, start, values.len() as u64)?;
        cells.iter().zip(values).for_each(|(cell, &value)| cell.set(value));
        Ok(())
    }
}
