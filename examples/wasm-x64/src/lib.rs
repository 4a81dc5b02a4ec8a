//! A small WebAssembly compiler for x86-64, whose instructions all come from `#[match_rule]`
//! methods. They are in `src/rules`.
#![deny(unsafe_code, missing_docs)]

mod compiler;
mod error;
mod frontend;
mod machine;
mod module;
mod rules;
mod runtime;
mod script;
mod service;
mod source;
mod trap;
#[cfg(all(test, target_arch = "x86_64", target_os = "linux"))]
mod verify;
pub mod x64;

#[cfg(all(doctest, target_arch = "x86_64", target_os = "linux"))]
#[doc = include_str!("../../../docs/wasm-x64.md")]
struct Manual;

pub use compiler::Compiler;
pub use error::Error;
pub use frontend::nodes;
pub use machine::Code;
pub use match_runtime::Strategy;
pub use module::Module;
pub use rules::X64;
pub use runtime::{Func, Instance, Store, Value};
pub use script::Report;
pub use trap::{Trap, TrapKind};
pub use wasmparser::{FuncType, ValType};
pub use x64::Features;
