//! Instantiates compiled modules and calls their functions, on x86-64 Linux.

mod instantiate;
mod memory;
#[cfg_attr(not(all(target_arch = "x86_64", target_os = "linux")), path = "elsewhere.rs")]
mod native;
mod services;
mod state;
mod store;
mod table;
mod transfer;
mod value;

pub use store::{Instance, Store};
pub use value::{Func, Value};
