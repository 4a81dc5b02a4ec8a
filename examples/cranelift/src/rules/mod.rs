//! The rules, by topic. None says anything about use counts, aliases or the order of effects.

mod arithmetic;
mod compare;
mod control;
mod memory;
mod operands;

mod prelude {
    pub use cranelift_codegen::ir::condcodes::IntCC;
    pub use cranelift_codegen::ir::types::{I32, I64};
    pub use match_runtime::{Operand, match_rule, match_rules};

    pub use crate::adapter::Clif;
    pub(crate) use crate::backend::{Arm, Reg, list};
    pub use crate::nodes::*;
}
