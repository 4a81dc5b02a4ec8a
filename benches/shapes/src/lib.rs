//! The generated rule sets, apart from any matcher's syntax.
//!
//! This crate does not depend on the library, so a change there never rebuilds ISLE's side.

mod generate;
mod op;
mod pattern;

pub use generate::rule_set;
pub use op::{Inst, Op};
pub use pattern::Pattern;

/// Larger sets are generated only for a package whose feature `full` is on.
const LARGEST_QUICK_SET: usize = 300;
const STAND_IN_SET: usize = 30;

/// The number of rules that a package such as `isle-300` holds. For build scripts.
pub fn size_of_package() -> usize {
    let name = std::env::var("CARGO_PKG_NAME").expect("Cargo names the package");
    let size = name.rsplit('-').next().and_then(|size| size.parse().ok());
    let size = size.expect("the name ends in a number");
    let is_full = std::env::var_os("CARGO_FEATURE_FULL").is_some();
    if size <= LARGEST_QUICK_SET || is_full { size } else { STAND_IN_SET }
}
