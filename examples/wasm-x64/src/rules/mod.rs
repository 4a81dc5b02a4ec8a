//! The back end. Every instruction comes from a rule in one of these files.
//!
//! Start with `backend`, then `operands` and `integer`. A rule's `cost` is the number of
//! instructions that it emits, and is 1 where none is given. The cheapest cover may choose any
//! rule that matches, so each is right on its own and `priority` is only a preference. The upper
//! half of the register of an `i32` is always zero.

mod address;
mod backend;
mod bits;
mod calls;
mod compare;
mod control;
mod convert;
mod divide;
mod float;
mod integer;
mod known_bits;
mod memory;
mod operands;
mod shift;

pub use backend::X64;

/// What every file of rules needs: the node types that patterns name, and the vocabulary of x86.
mod prelude {
    pub use graph_ir::Type::{self, F32, F64, I32, I64};
    pub use graph_ir::nodes::*;
    pub use graph_ir::{Graph, NodeId};
    pub use iced_x86::Mnemonic::{self, *};
    pub use match_runtime::{Operand, match_pattern, match_rule, match_rules, node_group};

    pub use super::address::Address;
    pub use super::backend::{X64, class, constant, size, type_of, width};
    pub use super::operands::{RegImm, RegMem, Source, imm32};
    pub use crate::frontend::nodes::*;
    pub use crate::trap::TrapKind;
    pub use crate::x64::Size::{self, Byte, Dword, Oword, Qword};
    pub use crate::x64::abi::{CONTEXT, HEAP, word};
    pub use crate::x64::{Arg, Cc, Inst, Mem, Place, Reg};
}
