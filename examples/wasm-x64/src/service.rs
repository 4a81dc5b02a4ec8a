//! The instructions that the run time carries out. Code calls them like imports, at function
//! indices that follow the module's own.

use wasmparser::{FuncType, ValType};

use crate::module::Module;

/// Each takes its instruction's operands, and then its immediates as `i32`s.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Service {
    MemoryGrow,
    MemoryFill,
    MemoryCopy,
    MemoryInit,
    DataDrop,
    TableGet,
    TableSet,
    TableSize,
    TableGrow,
    TableFill,
    TableCopy,
    TableInit,
    ElemDrop,
}

impl Service {
    pub const ALL: [Self; 13] = [
        Self::MemoryGrow,
        Self::MemoryFill,
        Self::MemoryCopy,
        Self::MemoryInit,
        Self::DataDrop,
        Self::TableGet,
        Self::TableSet,
        Self::TableSize,
        Self::TableGrow,
        Self::TableFill,
        Self::TableCopy,
        Self::TableInit,
        Self::ElemDrop,
    ];

    pub fn function_index(self, module: &Module) -> u32 {
        module.defined_functions().end + self as u32
    }

    /// References of either type are passed as `i64`.
    pub fn signature(self) -> FuncType {
        use ValType::{I32, I64};
        match self {
            Self::MemoryGrow | Self::TableSize => FuncType::new([I32], [I32]),
            Self::MemoryFill | Self::MemoryCopy => FuncType::new([I32; 3], []),
            Self::MemoryInit => FuncType::new([I32; 4], []),
            Self::DataDrop | Self::ElemDrop => FuncType::new([I32], []),
            Self::TableGet => FuncType::new([I32; 2], [I64]),
            Self::TableSet => FuncType::new([I32, I64, I32], []),
            Self::TableGrow => FuncType::new([I64, I32, I32], [I32]),
            Self::TableFill => FuncType::new([I32, I64, I32, I32], []),
            Self::TableCopy | Self::TableInit => FuncType::new([I32; 5], []),
        }
    }
}
