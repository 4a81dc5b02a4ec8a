//! The calling convention, and the layout of the records that code shares with the run time.
//!
//! Arguments and results travel the same way: the first few of each class in registers, the rest
//! in words at the bottom of the caller's frame. An `i32` always has a zero upper half.

use super::{Class, Mem, Reg};
use crate::module::Module;

const fn int(encoding: u8) -> Reg {
    Reg::physical(Class::Int, encoding)
}

pub const RAX: Reg = int(0);
pub const RCX: Reg = int(1);
pub const RDX: Reg = int(2);
pub const RSP: Reg = int(4);
/// Points to the callee's function record in a call through one.
pub const RECORD: Reg = int(10);
/// Free in a prologue.
pub const SCRATCH: Reg = int(11);
/// Points to the running instance's context.
pub const CONTEXT: Reg = int(14);
/// Points to the running instance's linear memory.
pub const HEAP: Reg = int(15);

/// `rax`, `rcx`, `rdx`, `rsi`, `rdi`, `r8`, `r9`, `r10` and `r11`.
pub const CALLER_SAVED: [u8; 9] = [0, 1, 2, 6, 7, 8, 9, 10, 11];
/// `rbx`, `rbp`, `r12` and `r13`.
pub const CALLEE_SAVED: [u8; 4] = [3, 5, 12, 13];
/// So many of [`CALLER_SAVED`] carry values.
pub const INT_CARRIERS: usize = 6;
/// So many of the `xmm` registers carry values.
pub const FLOAT_CARRIERS: usize = 8;

/// Where an argument or result travels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    Int(usize),
    Float(usize),
    Stack(u32),
}

impl Location {
    pub fn register(self) -> Option<Reg> {
        match self {
            Self::Int(nth) => Some(int(CALLER_SAVED[nth])),
            Self::Float(nth) => Some(Reg::physical(Class::Float, nth as u8)),
            Self::Stack(_) => None,
        }
    }
}

/// Hands out the locations of a list of values, in order.
#[derive(Default)]
pub struct Locations {
    ints: usize,
    floats: usize,
    words: u32,
}

impl Locations {
    pub fn assign(&mut self, class: Class) -> Location {
        match class {
            Class::Int if self.ints < INT_CARRIERS => {
                self.ints += 1;
                Location::Int(self.ints - 1)
            }
            Class::Float if self.floats < FLOAT_CARRIERS => {
                self.floats += 1;
                Location::Float(self.floats - 1)
            }
            _ => {
                self.words += 1;
                Location::Stack(self.words - 1)
            }
        }
    }

    /// How many of such values travel on the stack.
    pub fn on_stack(classes: impl IntoIterator<Item = Class>) -> u32 {
        let mut locations = Self::default();
        for class in classes {
            locations.assign(class);
        }
        locations.words
    }
}

/// The `index`th word of the record that `base` points to.
pub fn word(base: Reg, index: usize) -> Mem {
    Mem::at(base, index as i32 * 8)
}

/// The words of a function record. A `funcref` is a pointer to one, or zero.
pub mod record {
    pub const CODE: usize = 0;
    pub const CONTEXT: usize = 1;
    /// Equal for functions of equal type.
    pub const SIGNATURE: usize = 2;
    /// The function's index in its store.
    pub const ID: usize = 3;
}

/// The words of a table's header.
pub mod table {
    pub const ELEMENTS: usize = 0;
    pub const LENGTH: usize = 1;
}

/// The words at the start of an instance's context.
pub mod context {
    pub const HEAP: usize = 0;
    /// Points to the memory's size in pages.
    pub const PAGES: usize = 1;
    pub const STACK_LIMIT: usize = 2;
    /// The code that abandons the call with the trap in `eax`.
    pub const RAISE: usize = 3;
    /// Points to the saved stack pointer of the Rust caller.
    pub const EXIT: usize = 4;
    pub const FIXED_WORDS: usize = 5;
}

/// Where the arrays that follow start in a context.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    /// The value of each global, or a pointer to it if it is imported.
    pub globals: usize,
    /// A pointer to each table's header.
    pub tables: usize,
    /// The signature of each type.
    pub signatures: usize,
    /// A pointer to the record of each function, and then of each service.
    pub functions: usize,
}

impl Layout {
    pub fn of(module: &Module) -> Self {
        let globals = context::FIXED_WORDS;
        let tables = globals + module.globals.len();
        let signatures = tables + module.tables.len();
        Self { globals, tables, signatures, functions: signatures + module.types.len() }
    }
}
