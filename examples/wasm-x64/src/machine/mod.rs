//! From instructions over virtual registers to machine code.

mod allocate;
mod assemble;
mod code;
mod constraints;
mod edges;
mod encode;
mod forms;

pub(crate) use allocate::allocate;
pub use code::Code;
pub(crate) use encode::Emitter;
