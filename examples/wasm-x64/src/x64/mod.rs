//! The x86-64 instruction set as typed values, over virtual or physical registers.

pub(crate) mod abi;
mod features;
mod inst;
mod listing;
mod operand;

pub use features::Features;
pub use inst::{Block, Callee, Cc, Edge, Function, Inst};
pub use operand::{Arg, Class, Mem, Name, Place, Reg, Size};
