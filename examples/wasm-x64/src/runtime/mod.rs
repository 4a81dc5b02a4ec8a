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

const PAGE: usize = 1 << 16;
/// A 32-bit address plus a 32-bit offset stays within this, so an access needs no check of its own.
const RESERVATION: u64 = (1 << 33) + PAGE as u64;
