//! Selects AArch64-like instructions from a `cranelift_codegen::ir::Function`, matched in place.
//!
//! [`nodes`] declares what patterns see of an instruction, [`Clif`] makes a function matchable, and
//! [`Arm`] has the rules. They cover the common operations on integers of up to 64 bits.
//!
//! The code keeps virtual registers and block arguments. Register `x3` or `w3` holds `v3`, and
//! temporaries are numbered after the last value.
//!
//! ```
//! let functions = cranelift_reader::parse_functions(
//!     "function %f(i64, i64) -> i64 {
//!      block0(v0: i64, v1: i64):
//!          v2 = imul v0, v0
//!          v3 = iadd v1, v2
//!          return v3
//!      }",
//! )?;
//! let code = cranelift_select::select(&functions[0])?;
//! assert_eq!(code, ["block0(x0, x1):", "madd x3, x0, x0, x1", "ret x3"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod adapter;
mod backend;
mod decode;
pub mod nodes;
mod rules;

use std::error::Error;

use cranelift_codegen::ir::Function;
use cranelift_codegen::settings::{self, Flags};

pub use adapter::Clif;
pub use backend::{Arm, Reg, Unsupported};

/// The labels and instructions of `function`, with its reachable blocks in reverse post-order.
///
/// # Errors
///
/// If Cranelift's verifier refuses the function, or an instruction is [`Unsupported`].
pub fn select(function: &Function) -> Result<Vec<String>, Box<dyn Error>> {
    cranelift_codegen::verify_function(function, &Flags::new(settings::builder()))?;
    let mut arm = Arm::new(function);
    Arm::rules()?.lower(&Clif(function), &mut arm)?;
    Ok(arm.into_code())
}
