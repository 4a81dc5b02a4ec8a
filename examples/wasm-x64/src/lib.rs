//! A small WebAssembly compiler for x86-64.
#![deny(unsafe_code, missing_docs)]
#![expect(dead_code, unused_imports, reason = "the rules will use the encoder")]

mod error;
mod frontend;
mod machine;
mod module;
mod runtime;
mod service;
mod trap;
pub mod x64;

pub use error::Error;
pub use frontend::nodes;
pub use machine::Code;
pub use module::Module;
pub use runtime::{Func, Instance, Store, Value};
pub use trap::{Trap, TrapKind};
pub use wasmparser::{FuncType, ValType};
